# The suite is compiled once. Each program that links it names its own back ends.
add_library(conformance_suite OBJECT
  columns_test.cc conformance.cc databases_test.cc faults_test.cc listing_test.cc operations_test.cc
  partitions_test.cc recreate_test.cc refusals_test.cc scenario.cc tables_test.cc text_test.cc)
target_link_libraries(conformance_suite
  PUBLIC lake_writer memory_catalog metasync_engine GTest::gmock GTest::gtest_main)
target_precompile_headers(conformance_suite REUSE_FROM test_headers)
set_target_properties(conformance_suite PROPERTIES POSITION_INDEPENDENT_CODE OFF)
metasync_warnings(conformance_suite)

metasync_test(conformance_test SOURCES local_back_ends.cc LIBRARIES conformance_suite)
metasync_test(server_conformance_test
  SOURCES server_back_ends.cc thrift_test.cc
  LIBRARIES conformance_suite metasync_metastore_wire
  LABELS stack)
target_include_directories(server_conformance_test
  PRIVATE "${PROJECT_SOURCE_DIR}/metastore-clients")
add_dependencies(server_conformance_test metasync_mysql_module metasync_postgres_module)
metasync_slow_cases(server_conformance_test hiveql_faults_test
  "*.AFault*/hiveql:*.AnInterrupted*/hiveql:*.AStalled*/hiveql:\
*.CascadesEach*/hiveql:*.KeepsEachSpelling*/hiveql:*.ARefus*/hiveql")
