embed(go_program ${CMAKE_CURRENT_SOURCE_DIR}/go
      main.go addresses.go calls.go check.go declarations.go exposure.go printing.go unchecked.go
      uses.go)
splitline_library(patch_text SOURCES comments.cpp diff.cpp edits.cpp moves.cpp notices.cpp
 USES support)
splitline_library(patch_c SOURCES c/*.cpp USES patch_text sources ${CMAKE_DL_LIBS})
splitline_library(patch SOURCES parts.cpp patch.cpp plan.cpp verify.cpp go/*.cpp rust/*.cpp USES patch_c sources)
target_include_directories(patch PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
splitline_test(patch_test SOURCES tests/*.cpp USES patch LABELS native)
