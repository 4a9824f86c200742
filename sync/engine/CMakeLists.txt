find_package(Boost REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)

metasync_sync_library(metasync_engine
  absence.cc comparison.cc drop.cc edited_partitions.cc entries.cc entry_index.cc entry_status.cc lag.cc names.cc
  table_differ.cc status.cc sync.cc sync_state.cc wait.cc writer_grace.cc
  apply/applier.cc apply/entry_writer.cc apply/partition_writer.cc
  planning/column_order.cc planning/columns.cc planning/comments.cc planning/entry.cc
  planning/limits.cc planning/partitions.cc planning/planner.cc planning/refused_partitions.cc
  planning/types.cc)
target_link_libraries(metasync_engine
  PUBLIC metasync_source PRIVATE Boost::headers nlohmann_json::nlohmann_json)
