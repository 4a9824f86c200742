find_package(Threads REQUIRED)

# Apart from the module, so that tests can link it.
add_library(metasync_mysql_url STATIC url.cc)
target_include_directories(metasync_mysql_url PUBLIC ../..)
target_link_libraries(metasync_mysql_url PUBLIC metasync_catalog)
metasync_warnings(metasync_mysql_url)

find_package(Boost REQUIRED CONFIG COMPONENTS charconv)
metasync_module(mysql client.cc connection.cc dialect.cc)
target_link_libraries(metasync_mysql_module
  PRIVATE metasync_mysql_url metasync_sql Boost::charconv OpenSSL::SSL Threads::Threads)
target_compile_definitions(metasync_mysql_module PRIVATE BOOST_MYSQL_SEPARATE_COMPILATION)
# Asio is slow to compile, and the time of a statement is the server's.
set_source_files_properties(client.cc connection.cc PROPERTIES COMPILE_OPTIONS -O1)
