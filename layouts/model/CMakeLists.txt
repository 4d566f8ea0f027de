splitline_library(layout_model SOURCES layout.cpp constraints.cpp smallest.cpp few_moves.cpp)
splitline_test(layout_model_test SOURCES tests/layout_test.cpp USES layout_model)
