pkg_check_modules(unpackers REQUIRED IMPORTED_TARGET libdeflate libzstd)
splitline_library(layout_dwarf
  SOURCES elf_file.cpp image.cpp file_names.cpp debug_info.cpp scopes.cpp index.cpp spelling.cpp
          shape.cpp types.cpp spacers.cpp explain.cpp record_builder.cpp record_classes.cpp
          record_shape.cpp record_details.cpp reader.cpp
  USES layout_model PkgConfig::libdw PkgConfig::unpackers)
