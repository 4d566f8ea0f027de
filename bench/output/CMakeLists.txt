splitline_library(output
  SOURCES console.cpp csv.cpp destination.cpp json.cpp json_point.cpp progress.cpp
  USES nlohmann_json::nlohmann_json result text)
target_compile_definitions(output PRIVATE SPLITLINE_VERSION="${PROJECT_VERSION}")
