find_package(spdlog CONFIG REQUIRED)

metasync_library(metasync_catalog
  connect.cc
  core/checks.cc core/hive_type.cc core/operations.cc core/partitions.cc core/user.cc
  hms/address.cc hms/channel.cc hms/diagnosis.cc hms/hms_catalog.cc hms/records.cc
  hms/rejection.cc hms/session.cc)
target_link_libraries(metasync_catalog
  PUBLIC metasync_common
  PRIVATE metasync_metastore_wire spdlog::spdlog)

add_subdirectory(postgres)
