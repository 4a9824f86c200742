find_package(Boost REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)

metasync_sync_library(metasync_source
  avro_text.cc formats.cc hive_types.cc source.cc spark_schema.cc
  delta/snapshot.cc delta/source.cc
  hudi/description.cc hudi/extractors.cc hudi/missing_partitions.cc hudi/partition_pattern.cc
  hudi/partitioning.cc hudi/snapshot.cc hudi/source.cc)
target_link_libraries(metasync_source
  PUBLIC metasync_catalog metasync_lake PRIVATE Boost::headers nlohmann_json::nlohmann_json)
add_dependencies(metasync_source
  metasync_arrow_module metasync_aws_module metasync_http_stores_module metasync_stores_module)
