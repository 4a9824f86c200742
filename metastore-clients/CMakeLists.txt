find_package(Boost REQUIRED CONFIG COMPONENTS url)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(spdlog CONFIG REQUIRED)

metasync_library(metasync_catalog
  connect.cc datahub/back_end.cc glue/back_end.cc
  core/checks.cc core/entry.cc core/metastore.cc core/hive_type.cc core/operations.cc
  core/notifications.cc core/partitions.cc
  hiveql/clauses.cc hiveql/ddl_catalog.cc hiveql/grants.cc hiveql/hiveql_catalog.cc
  hiveql/partition_spec.cc
  hiveql/partition_statements.cc hiveql/quoting.cc hiveql/replies.cc hiveql/script.cc
  hiveql/session.cc hiveql/statement.cc hiveql/table_statements.cc hiveql/transport.cc
  hiveql/url.cc
  hms/grants.cc hms/hms_catalog.cc hms/notifications.cc
  hms/parallel_catalog.cc hms/records.cc hms/servers.cc
  hms/session.cc hms/type_check.cc
  transport/address.cc transport/channel.cc transport/diagnosis.cc transport/http_stream.cc
  transport/rejection.cc transport/zookeeper.cc
  security/choice.cc security/authenticator.cc security/jks.cc security/sasl.cc
  security/store.cc security/tls.cc security/tls_context.cc security/tls_socket.cc)
target_link_libraries(metasync_catalog
  PUBLIC metasync_common
  PRIVATE metasync_hiveserver2_wire metasync_metastore_wire nlohmann_json::nlohmann_json
    Boost::url spdlog::spdlog
    # Thrift's library loads OpenSSL in any case, so TLS needs no module.
    OpenSSL::SSL)

add_subdirectory(datahub)
add_subdirectory(glue)
add_subdirectory(kerberos)
add_subdirectory(sql)
