splitline_library(inspect
  SOURCES
    process.cpp
  USES layout_model text)
