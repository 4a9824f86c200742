metasync_test(hiveql_test SOURCES statements_test.cc text_test.cc LIBRARIES memory_catalog)
target_include_directories(hiveql_test PRIVATE "${PROJECT_SOURCE_DIR}/metastore-clients")
