cmake_minimum_required(VERSION 4.4)
project(splitline VERSION 0.3.1 LANGUAGES C CXX ASM
        DESCRIPTION "Measures what alignment, padding and field order cost on the real CPU")

# The newest cross compiler that can be installed is one release behind the native one.
block()
  set(oldest_GNU 16)
  set(oldest_Clang 22)
  if(CMAKE_CROSSCOMPILING)
    set(oldest_GNU 15)
  endif()
  if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
    message(FATAL_ERROR "splitline needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, and "
                        "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}. "
                        "Name another compiler in CC and CXX, and build in a new folder.")
  endif()
endblock()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the tests" OFF)
option(SPLITLINE_WERROR "Treat warnings as errors" $ENV{SPLITLINE_WERROR})
# This saves clang a quarter of its time and GCC little, and clang-tidy cannot read GCC's files.
option(SPLITLINE_PRECOMPILE_HEADERS "Compile the common library headers once" OFF)
# Library headers dominate compile time, so each target is compiled as one unit.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 23)
# There are no modules, and scanning for them would preprocess every file twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
                    $<$<BOOL:${SPLITLINE_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR})

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(benchmark REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)
find_library(PFM_LIBRARY pfm REQUIRED)

if(BUILD_TESTING)
  enable_testing()
  find_package(GTest REQUIRED)
endif()

# precompile(NAME LIBRARY header...) serves the targets that are passed to `reuse_headers`.
function(precompile name library)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt ${library})
  target_precompile_headers(${name} PRIVATE <fmt/format.h> <fmt/ranges.h> <algorithm> <chrono>
                            <filesystem> <functional> <map> <random> <ranges> <set> ${ARGN})
endfunction()

function(reuse_headers target precompiled)
  if(TARGET ${precompiled})
    target_precompile_headers(${target} REUSE_FROM ${precompiled})
  endif()
endfunction()

if(SPLITLINE_PRECOMPILE_HEADERS)
  precompile(library_headers "")
  if(BUILD_TESTING)
    precompile(test_headers GTest::gmock <gmock/gmock.h>)
  endif()
endif()

# The files that the patterns match, without a program's main.cpp.
function(matching_sources variable)
  set(found "")
  foreach(pattern IN LISTS ARGN)
    if(pattern MATCHES "\\*")
      file(GLOB pattern CONFIGURE_DEPENDS ${pattern})
    endif()
    list(APPEND found ${pattern})
  endforeach()
  list(FILTER found EXCLUDE REGEX "/main\\.cpp$")
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# splitline_library(NAME SOURCES pattern... [USES library...])
function(splitline_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  matching_sources(sources ${ARG_SOURCES})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC fmt::fmt ${ARG_USES})
  reuse_headers(${name} library_headers)
endfunction()

# splitline_test(NAME SOURCES pattern... [USES library...] [LABELS label...])
# The label `native` marks tests that need this machine's compilers or kernel, not an emulator.
function(splitline_test name)
  if(NOT BUILD_TESTING)
    return()
  endif()
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;LABELS" ${ARGN})
  matching_sources(sources ${ARG_SOURCES})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main ${ARG_USES})
  target_compile_options(${name} PRIVATE -O0)
  reuse_headers(${name} test_headers)
  target_compile_definitions(${name} PRIVATE SPLITLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(CMAKE_CROSSCOMPILING AND native IN_LIST ARG_LABELS)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABELS}")
endfunction()

# embed(NAME FOLDER file...) writes NAME.inc, a C++ list of {"file", "content"} pairs. An installed
# program has no source tree, so it carries the files that it compiles or exports.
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

add_subdirectory(layouts)
add_subdirectory(bench)
add_subdirectory(scripts)

# These run once, before or after the measuring, and the first findings wait for their build.
foreach(target bench_all bench_struct claims experiments machine pattern_source run_tools
               struct_points)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
