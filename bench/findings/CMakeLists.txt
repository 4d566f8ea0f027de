file(GLOB sources CONFIGURE_DEPENDS *.cpp)
splitline_library(findings SOURCES ${sources} USES result text)
splitline_test(findings_test SOURCES tests/findings_test.cpp tests/struct_advice_test.cpp USES findings)
