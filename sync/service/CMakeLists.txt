find_package(Boost REQUIRED CONFIG)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp REQUIRED CONFIG)
find_package(spdlog REQUIRED)
# By file, since librdkafka's package has no target.
find_library(RDKAFKA_LIBRARY rdkafka REQUIRED)

foreach(file index.html page.css api.js charts.js detail.js dom.js format.js list.js location.js
    page.js ../../../conf/openapi.yaml)
  cmake_path(GET file FILENAME name)
  file(READ page/${file} content)
  string(APPEND ASSETS "{\"${name}\", R\"asset(${content})asset\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
endforeach()
configure_file(http/assets.cc.in assets.cc @ONLY)

add_library(metasync_service STATIC
  approval.cc circuit_breaker.cc entry_check.cc event.cc full_scan_limiter.cc history.cc
  log_follower.cc metrics.cc notifications.cc own_writes.cc
  runs.cc serve.cc service.cc table_discovery.cc table_poll.cc table_registry.cc
  silence.cc table_status.cc table_task.cc watcher.cc work_queue.cc worker_context.cc
  webhook/webhook.cc
  http/access.cc http/certificate.cc http/connections.cc http/hosts.cc http/message.cc http/routes.cc
  http/server.cc http/table_list.cc http/table_routes.cc http/views.cc http/wait_route.cc
  "${CMAKE_CURRENT_BINARY_DIR}/assets.cc")
target_link_libraries(metasync_service
  PUBLIC Boost::headers metasync_report metasync_runner
  PRIVATE OpenSSL::SSL prometheus-cpp::core spdlog::spdlog)
# Asio is slow to compile, and its speed matters little.
set_source_files_properties(http/server.cc PROPERTIES COMPILE_OPTIONS -Og)
metasync_warnings(metasync_service)

metasync_module(kafka kafka/module.cc)
target_include_directories(metasync_kafka_module PRIVATE "${PROJECT_SOURCE_DIR}/sync")
target_link_libraries(metasync_kafka_module
  PRIVATE metasync_config "${RDKAFKA_LIBRARY}" spdlog::spdlog)

metasync_module(webhook webhook/module.cc)
target_include_directories(metasync_webhook_module PRIVATE "${PROJECT_SOURCE_DIR}/sync")
target_link_libraries(metasync_webhook_module PRIVATE metasync_common metasync_http)
