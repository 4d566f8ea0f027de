splitline_library(layout_variants SOURCES variants.cpp catalog.cpp source.cpp USES layout_model)
