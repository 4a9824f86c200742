metasync_test(simulator_test SOURCES short_histories_test.cc simulator_test.cc
  LIBRARIES simulator)
# For the sync state, which one test forges.
target_include_directories(simulator_test PRIVATE "${PROJECT_SOURCE_DIR}/sync")
