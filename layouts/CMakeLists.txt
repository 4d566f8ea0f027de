foreach(folder model variants dwarf)
  add_subdirectory(${folder})
endforeach()
