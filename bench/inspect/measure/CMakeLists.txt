# An installed bench_struct has no source tree, so it carries the files that it compiles or exports.
function(embed list_name folder)
  set(text "")
  foreach(name IN LISTS ARGN)
    file(READ ${folder}/${name} content)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
    string(REGEX REPLACE "\\.in$" "" name ${name})
    string(APPEND text "{\"${name}\", R\"embedded(${content})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${list_name}.inc CONTENT "@text@" @ONLY)
endfunction()
embed(loop_headers ${PROJECT_SOURCE_DIR} bench/kernels/kernel.h bench/patterns/pattern.h
      bench/patterns/operations.h bench/patterns/offsets.h bench/patterns/loops.h)
embed(project_files ${CMAKE_CURRENT_SOURCE_DIR}/project CMakeLists.txt.in harness.h.in)

splitline_library(struct_measure
  SOURCES compile.cpp export.cpp measure.cpp subject.cpp summary.cpp writers.cpp
  USES inspect app ${CMAKE_DL_LIBS})
target_include_directories(struct_measure PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

splitline_test(struct_measure_test SOURCES tests/measure_test.cpp USES struct_measure LABELS native)
