metasync_library(metasync_catalog core/hive_type.cc core/operations.cc core/partitions.cc)
target_link_libraries(metasync_catalog PUBLIC metasync_common)
