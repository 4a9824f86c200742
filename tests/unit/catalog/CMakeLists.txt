metasync_test(catalog_test
  SOURCES connect_test.cc core_test.cc fake_servers.cc mysql_url_test.cc
    notifications_test.cc postgres_url_test.cc thrift_faults_test.cc thrift_records_test.cc
  LIBRARIES memory_catalog metasync_metastore_wire metasync_mysql_url metasync_postgres_url)
add_dependencies(catalog_test metasync_mysql_module)
