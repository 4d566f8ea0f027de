file(GLOB sources CONFIGURE_DEPENDS *.cpp)
splitline_library(findings SOURCES ${sources} USES result text)
