find_package(Boost REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)

add_library(metasync_report STATIC audit_log.cc changes.cc explanation.cc json.cc plan_diff.cc)
target_include_directories(metasync_report PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/sync>")
target_link_libraries(metasync_report
  PUBLIC metasync_engine nlohmann_json::nlohmann_json PRIVATE Boost::headers)
metasync_warnings(metasync_report)
