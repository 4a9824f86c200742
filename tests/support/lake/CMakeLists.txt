find_package(Boost REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)
find_package(Parquet REQUIRED)

# Simulated histories and benchmarks write a great many files.
add_compile_options(-O1)

add_library(lake_writer STATIC
  archive.cc encoding.cc file_system.cc instant_content.cc table_writer.cc upkeep.cc writes.cc)
# Of the timeline reader it takes only the Storage interface, which is all in its header.
target_include_directories(lake_writer PUBLIC
  "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/timeline-reader/include")
target_link_libraries(lake_writer
  PUBLIC metasync_common PRIVATE Boost::headers nlohmann_json::nlohmann_json)
metasync_warnings(lake_writer)

add_library(lake_writer_parquet STATIC parquet.cc)
target_link_libraries(lake_writer_parquet PUBLIC lake_writer PRIVATE Parquet::parquet_shared)
metasync_warnings(lake_writer_parquet)

add_executable(lakegen lakegen.cc)
target_compile_options(lakegen PRIVATE -O0)
target_link_libraries(lakegen PRIVATE lake_writer_parquet nlohmann_json::nlohmann_json)
metasync_warnings(lakegen)
