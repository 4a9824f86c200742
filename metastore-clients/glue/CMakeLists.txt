find_package(AWSSDK REQUIRED CONFIG COMPONENTS core identity-management sts)
find_package(Threads REQUIRED)

# Apart from the module, so that tests can link it.
add_library(metasync_glue_address STATIC address.cc)
target_include_directories(metasync_glue_address PUBLIC ..)
target_link_libraries(metasync_glue_address PUBLIC metasync_catalog)
metasync_warnings(metasync_glue_address)

metasync_module(glue
  client.cc http.cc identity.cc indexes.cc module.cc partitions.cc records.cc rules.cc)
target_link_libraries(metasync_glue_module
  PRIVATE metasync_glue_address aws-cpp-sdk-core aws-cpp-sdk-identity-management aws-cpp-sdk-sts
    metasync_aws_sdk metasync_http nlohmann_json::nlohmann_json spdlog::spdlog Threads::Threads)
