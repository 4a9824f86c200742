find_library(GSSAPI_LIBRARY gssapi_krb5 REQUIRED)
find_library(KRB5_LIBRARY krb5 REQUIRED)
find_package(Threads REQUIRED)

metasync_module(kerberos keytab.cc library.cc module.cc renewal.cc)
target_include_directories(metasync_kerberos_module PRIVATE .. ../include)
target_link_libraries(metasync_kerberos_module
  PRIVATE metasync_common "${GSSAPI_LIBRARY}" "${KRB5_LIBRARY}" spdlog::spdlog Threads::Threads)
# Whatever links the clients may load it.
add_dependencies(metasync_catalog metasync_kerberos_module)
