add_library(metasync_fleet STATIC discovery.cc fleet.cc name_template.cc pool.cc)
target_include_directories(metasync_fleet PRIVATE "${PROJECT_SOURCE_DIR}/sync")
target_link_libraries(metasync_fleet PUBLIC metasync_config)
metasync_warnings(metasync_fleet)
