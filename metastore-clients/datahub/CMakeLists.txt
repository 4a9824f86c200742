metasync_module(datahub
  avro.cc dataset.cc fields.cc gms.cc http.cc json.cc module.cc placement.cc tls.cc urns.cc)
target_include_directories(metasync_datahub_module PRIVATE ..)
target_link_libraries(metasync_datahub_module
  PRIVATE metasync_catalog metasync_http metasync_lake
    nlohmann_json::nlohmann_json OpenSSL::Crypto)
