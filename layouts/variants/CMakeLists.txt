splitline_library(layout_variants SOURCES variants.cpp catalog.cpp source.cpp USES layout_model)
splitline_test(layout_variants_test SOURCES tests/variants_test.cpp USES layout_variants)
