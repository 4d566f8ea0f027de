splitline_library(result SOURCES axes.cpp result.cpp USES stats)
