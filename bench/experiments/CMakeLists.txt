file(GLOB sources CONFIGURE_DEPENDS *.cpp)
splitline_library(experiments SOURCES ${sources} USES findings kernels measure patterns text)
