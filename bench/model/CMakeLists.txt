splitline_library(model SOURCES footprint.cpp lines.cpp misses.cpp)
