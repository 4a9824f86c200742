find_package(OpenSSL REQUIRED)
find_package(Parquet REQUIRED)

add_library(fuzz_targets STATIC
  catalog_text.cc config_files.cc delta_log.cc lake_files.cc metadata_table.cc server_text.cc)
target_include_directories(fuzz_targets
  PRIVATE "${PROJECT_SOURCE_DIR}/sync" "${PROJECT_SOURCE_DIR}/timeline-reader")
target_link_libraries(fuzz_targets
  PRIVATE lake_writer metasync_runner metasync_mysql_url metasync_postgres_url metasync_wire
          OpenSSL::Crypto Parquet::parquet_shared)
metasync_warnings(fuzz_targets)

metasync_test(fuzz_replay_test SOURCES replay_test.cc LIBRARIES fuzz_targets)

# Compiled everywhere, so that it is linted and can't rot, but only Clang has libFuzzer.
add_library(fuzzer_entry OBJECT fuzzer.cc)
metasync_warnings(fuzzer_entry)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
