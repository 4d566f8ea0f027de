splitline_library(text SOURCES text.cpp)
splitline_test(text_test SOURCES tests/text_test.cpp USES text)
