splitline_library(stats SOURCES stats.cpp)
