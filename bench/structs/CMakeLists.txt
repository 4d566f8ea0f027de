add_subdirectory(tuned)

splitline_library(struct_points
  SOURCES levels.cpp shifts.cpp struct_points.cpp struct_sentences.cpp tuned_loops.cpp orders/*.cpp
  USES engine patterns)

embed(loop_headers ${PROJECT_SOURCE_DIR} bench/kernels/kernel.h bench/structs/tuned/pattern.h
      bench/structs/tuned/operations.h bench/structs/tuned/offsets.h bench/structs/tuned/loops.h)
embed(project_files ${CMAKE_CURRENT_SOURCE_DIR}/project CMakeLists.txt.in harness.h.in)
splitline_library(user_structs
  SOURCES compile.cpp export.cpp pages.cpp study*.cpp usage_flags.cpp user_struct.cpp
          writers.cpp advice/*.cpp plain/*.cpp
  USES inspect struct_points ${CMAKE_DL_LIBS})
target_include_directories(user_structs PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

splitline_test(advice_test SOURCES advice/tests/*.cpp USES user_structs)
splitline_test(user_structs_test SOURCES tests/*.cpp USES user_structs LABELS native)
