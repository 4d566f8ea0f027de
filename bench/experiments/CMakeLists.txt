file(GLOB sources CONFIGURE_DEPENDS *.cpp)
splitline_library(experiments SOURCES ${sources} USES findings kernels measure patterns text)
splitline_test(experiments_test SOURCES tests/plan_test.cpp tests/struct_plan_test.cpp USES experiments)
