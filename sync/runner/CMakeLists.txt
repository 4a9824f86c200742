metasync_sync_library(metasync_runner
  catalog_search.cc connection_pool.cc discovery.cc name_template.cc table_finder.cc tables.cc)
target_link_libraries(metasync_runner PUBLIC metasync_config)
