find_package(Boost REQUIRED CONFIG COMPONENTS url)
find_package(CURL REQUIRED)

# For the modules that speak HTTP.
add_library(metasync_http STATIC transfer.cc)
target_include_directories(metasync_http PUBLIC ..)
target_link_libraries(metasync_http PUBLIC CURL::libcurl PRIVATE Boost::url metasync_common)
metasync_warnings(metasync_http)
