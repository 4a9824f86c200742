find_package(Boost REQUIRED CONFIG)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

metasync_library(metasync_common
  src/backoff.cc src/base64.cc src/digest.cc src/gzip.cc
  src/location.cc src/module.cc src/parallel.cc
  src/safe_text.cc src/setting.cc src/system.cc src/text.cc)
target_include_directories(metasync_common SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(metasync_common PRIVATE Boost::headers ZLIB::ZLIB ${CMAKE_DL_LIBS})

add_subdirectory(aws)
add_subdirectory(http)
