foreach(folder text stats machine model result counters kernels patterns measure findings
               experiments claims output app inspect trials)
  add_subdirectory(${folder})
endforeach()
