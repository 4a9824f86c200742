cmake_minimum_required(VERSION 3.28)
project(metasync VERSION 0.1.0 LANGUAGES CXX)

include(cmake/Targets.cmake)
include(CTest)

add_subdirectory(common)
add_subdirectory(timeline-reader)
add_subdirectory(thrift)
add_subdirectory(metastore-clients)
add_subdirectory(sync)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
