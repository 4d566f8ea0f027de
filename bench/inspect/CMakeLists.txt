splitline_library(inspect
  SOURCES
    process.cpp tokens.cpp type_names.cpp compile_commands.cpp
    sources.cpp c_source.cpp c_questions.cpp go_source.cpp rust_source.cpp input.cpp user_struct.cpp
    advice.cpp declaration.cpp json_view.cpp console_view.cpp commands.cpp
  USES layout_dwarf text nlohmann_json::nlohmann_json)

add_subdirectory(measure)

add_executable(bench_struct main.cpp)
target_link_libraries(bench_struct PRIVATE inspect struct_measure app CLI11::CLI11)

splitline_test(inspect_test
  SOURCES tests/cases_test.cpp tests/random_structs_test.cpp tests/commands_test.cpp
  USES inspect LABELS native)
splitline_test(dwarf_fuzz_test SOURCES tests/fuzz_test.cpp USES inspect LABELS native)
