metasync_test(engine_test
  SOURCES delta_test.cc edited_partitions_test.cc entry_test.cc healing_test.cc partition_values_test.cc partitions_test.cc
          schema_change_test.cc shared_catalog_test.cc state_test.cc targets_test.cc
          writer_sync_test.cc
  LIBRARIES metasync_engine lake_writer memory_catalog)
