splitline_library(stats SOURCES stats.cpp)
splitline_test(stats_test SOURCES tests/stats_test.cpp USES stats)
