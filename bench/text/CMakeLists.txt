splitline_library(text SOURCES text.cpp)
