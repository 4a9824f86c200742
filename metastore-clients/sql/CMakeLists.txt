# The metastore's relational model. Each database is a module that gives it a Dialect.
add_library(metasync_sql STATIC
  columns.cc databases.cc encodings.cc entry.cc event_log.cc event_reader.cc event_records.cc
  event_writer.cc grants.cc partitions.cc rows.cc rules.cc schema.cc session.cc sql_catalog.cc
  storage.cc tables.cc thrift_json.cc)
target_include_directories(metasync_sql PUBLIC ..)
target_link_libraries(metasync_sql PUBLIC metasync_catalog PRIVATE nlohmann_json::nlohmann_json)
metasync_warnings(metasync_sql)

add_subdirectory(mysql)
add_subdirectory(postgres)
