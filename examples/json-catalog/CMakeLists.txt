find_package(nlohmann_json CONFIG REQUIRED)

add_library(json_catalog STATIC json_catalog.cc)
target_include_directories(json_catalog PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(json_catalog PUBLIC metasync_catalog PRIVATE nlohmann_json::nlohmann_json)
metasync_warnings(json_catalog)

metasync_test(json_catalog_test SOURCES json_catalog_test.cc LIBRARIES json_catalog conformance_suite)
