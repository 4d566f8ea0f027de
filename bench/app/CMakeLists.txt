splitline_library(app
  SOURCES flags.cpp measurement.cpp request.cpp run.cpp self_check.cpp
  USES CLI11::CLI11 counters experiments output)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" compiler_flags)
target_compile_definitions(app PRIVATE
  SPLITLINE_VERSION="${PROJECT_VERSION}"
  SPLITLINE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  SPLITLINE_COMPILER_FLAGS="${compiler_flags}")
if(compiler_flags MATCHES "-fsanitize|--coverage")
  target_compile_definitions(app PRIVATE SPLITLINE_INSTRUMENTED)
endif()

add_executable(bench_all bench_all.cpp)
target_link_libraries(bench_all PRIVATE app claims)

if(BUILD_TESTING)
  add_test(NAME bench_all_test
           COMMAND ${CMAKE_COMMAND} -E env SPLITLINE_BENCH_ALL=$<TARGET_FILE:bench_all>
                   /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_tests_properties(bench_all_test PROPERTIES LABELS native)
endif()
