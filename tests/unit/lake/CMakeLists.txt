metasync_test(lake_test
  SOURCES config_test.cc cursor_test.cc instant_file_test.cc schema_test.cc snapshot_test.cc
          activity_test.cc delta_test.cc large_commit_test.cc range_listing_test.cc
  LIBRARIES metasync_lake lake_writer_parquet)
add_dependencies(lake_test metasync_arrow_module)
target_include_directories(lake_test PRIVATE "${PROJECT_SOURCE_DIR}/timeline-reader")
