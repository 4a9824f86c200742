find_package(nlohmann_json REQUIRED)

add_library(metasync_report STATIC json.cc plan_diff.cc)
target_include_directories(metasync_report PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/sync>")
target_link_libraries(metasync_report PUBLIC metasync_engine nlohmann_json::nlohmann_json)
metasync_warnings(metasync_report)
