splitline_library(model SOURCES footprint.cpp lines.cpp misses.cpp)

splitline_test(model_test SOURCES tests/model_test.cpp USES model)
if(BUILD_TESTING AND NOT CMAKE_CROSSCOMPILING)
  # Valgrind cannot run a sanitized program, and older ones cannot read every compiler's DWARF.
  add_executable(callgrind_loop tests/callgrind_loop.cpp)
  target_compile_options(callgrind_loop PRIVATE -O2 -g0 -fno-sanitize=all)
  target_link_options(callgrind_loop PRIVATE -fno-sanitize=all)
  set_target_properties(callgrind_loop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_sources(model_test PRIVATE tests/callgrind_test.cpp)
  target_compile_definitions(model_test PRIVATE CALLGRIND_LOOP="$<TARGET_FILE:callgrind_loop>")
  add_dependencies(model_test callgrind_loop)
endif()
