# The timed loops are a target of their own, for flags that only they need.
splitline_library(claim_experiments
  SOURCES experiments/added_field.cpp experiments/append.cpp experiments/boxing.cpp
          experiments/call.cpp experiments/concat.cpp experiments/equality.cpp
          experiments/header.cpp experiments/interface.cpp experiments/map.cpp
          experiments/sweep.cpp
  USES experiments)
target_compile_options(claim_experiments PRIVATE -falign-functions=64 -falign-loops=64
                       -fno-stack-protector)
# A precompiled header must have the same alignment.
set_target_properties(claim_experiments PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_link_libraries(claim_experiments PRIVATE aligned_jumps)

splitline_library(claims
  SOURCES claims.cpp summary.cpp criteria/hardware.cpp criteria/layout.cpp criteria/outcome.cpp
          criteria/reading.cpp criteria/representation.cpp criteria/rules.cpp facts/go_layout.cpp
          facts/layout_facts.cpp
  USES claim_experiments)

splitline_test(claims_test
  SOURCES tests/criteria_test.cpp tests/experiments_test.cpp tests/facts_test.cpp
  USES claims)
if(BUILD_TESTING AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_test(NAME jumps_test
           COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/tests/check_jumps.py objdump
                   $<TARGET_FILE:claim_experiments> $<TARGET_OBJECTS:loops_16>
                   $<TARGET_OBJECTS:loops_32> $<TARGET_OBJECTS:loops_64>)
  set_tests_properties(jumps_test PROPERTIES LABELS native)
endif()
