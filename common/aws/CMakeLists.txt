find_package(AWSSDK REQUIRED CONFIG COMPONENTS core)

# For the modules that need AWS's default credentials.
add_library(metasync_aws_sdk STATIC sdk.cc)
target_include_directories(metasync_aws_sdk PUBLIC ..)
target_link_libraries(metasync_aws_sdk PRIVATE aws-cpp-sdk-core metasync_common)
metasync_warnings(metasync_aws_sdk)
