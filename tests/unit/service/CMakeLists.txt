metasync_test(service_test
  SOURCES access_test.cc catalog_search_test.cc explanation_test.cc full_scan_limiter_test.cc
    own_writes_test.cc queue_test.cc runner_test.cc schedule_test.cc service_test.cc
  LIBRARIES metasync_service lake_writer memory_catalog)
target_include_directories(service_test PRIVATE "${PROJECT_SOURCE_DIR}/sync")
