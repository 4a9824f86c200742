find_package(simdjson REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Parquet REQUIRED)
find_package(pugixml REQUIRED)

metasync_library(metasync_lake
  delta/actions.cc delta/log_listing.cc delta/replay.cc delta/schema.cc delta/table.cc
  formats/avro_document.cc formats/avro_schema.cc formats/hfile.cc formats/json_document.cc
  formats/json_stream.cc formats/properties.cc formats/schema.cc
  hudi/activity.cc hudi/cursor.cc hudi/data_file.cc hudi/folders.cc hudi/history.cc
  hudi/instant_details.cc hudi/instant_time.cc hudi/instant_totals.cc hudi/liveness.cc
  hudi/log_block.cc hudi/markers.cc hudi/schema_history.cc hudi/schema_source.cc hudi/snapshot.cc
  hudi/table.cc hudi/table_config.cc hudi/timeline.cc
  hudi/archive/archived_partitions.cc hudi/archive/log_archive.cc hudi/archive/log_file.cc
  hudi/archive/parquet_archive.cc
  hudi/metadata/file_index.cc hudi/metadata/file_records.cc hudi/metadata/index_check.cc
  storage/local_storage.cc storage/open_storage.cc storage/range_listing.cc
  storage/tree_builder.cc)
target_link_libraries(metasync_lake PUBLIC metasync_common
  PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson)

metasync_module(arrow
  formats/arrow/parquet_file.cc formats/arrow/sparse_columns.cc
  hudi/arrow/archived_rows.cc hudi/arrow/parquet_footer.cc)
target_link_libraries(metasync_arrow_module PRIVATE metasync_lake Parquet::parquet_shared)

# What the two modules of stores share.
add_library(metasync_remote STATIC
  storage/remote/access.cc storage/remote/failure.cc storage/remote/store.cc
  storage/remote/store_storage.cc)
target_include_directories(metasync_remote PUBLIC .)
target_link_libraries(metasync_remote PUBLIC metasync_lake)
metasync_warnings(metasync_remote)

set(folder storage/remote/arrow)
metasync_module(stores
  ${folder}/arrow_client.cc ${folder}/azure.cc ${folder}/gcs.cc ${folder}/hdfs.cc
  ${folder}/module.cc)
target_link_libraries(metasync_stores_module PRIVATE metasync_remote Arrow::arrow_shared)

set(folder storage/remote/http)
metasync_module(http_stores
  ${folder}/assumed_role.cc ${folder}/connections.cc ${folder}/module.cc ${folder}/name_nodes.cc
  ${folder}/s3.cc ${folder}/s3_client.cc ${folder}/s3_compatible.cc ${folder}/s3_request.cc
  ${folder}/webhdfs.cc)
target_link_libraries(metasync_http_stores_module
  PRIVATE metasync_remote metasync_http nlohmann_json::nlohmann_json pugixml::pugixml)

metasync_module(aws ${folder}/aws_module.cc)
target_link_libraries(metasync_aws_module PRIVATE metasync_aws_sdk metasync_common)
