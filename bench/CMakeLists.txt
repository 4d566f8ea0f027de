foreach(folder text stats machine model result counters kernels patterns measure findings
               experiments claims output app inspect trials)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
