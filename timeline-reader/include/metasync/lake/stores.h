#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <string>

/// How this process reaches S3, Google Cloud Storage, Azure and HDFS.
namespace metasync::lake {

struct HadoopProperty {
  std::string name;
  std::string value;
  std::string place;  // Such as "core-site.xml:12".
};

/// By name in lower case.
using HadoopProperties = std::map<std::string, HadoopProperty>;

struct StoreSettings {
  std::size_t parallel = 64;
  std::chrono::milliseconds retry_time = std::chrono::seconds(20);
  bool use_libhdfs = false;  // Even where hdfs-site.xml gives WebHDFS's address.
  /// Called, on any thread, whenever a client is made. So a local run reads no file of Hadoop's,
  /// and a long one meets rotated credentials. It may throw ConfigError.
  std::function<HadoopProperties()> hadoop = [] { return HadoopProperties(); };
};

/// Holds for the stores that are first opened from now on.
void configure_stores(StoreSettings settings);

/// A program that may open a store holds one of these from before its first thread starts until
/// after its last has ended.
class StoresInUse {
 public:
  /// Keeps the Java machine that HDFS would start from taking over SIGTERM, SIGINT and SIGHUP.
  StoresInUse();
  StoresInUse(const StoresInUse&) = delete;
  StoresInUse& operator=(const StoresInUse&) = delete;
  /// Shuts down the AWS library if it was started, which is too late to do at exit.
  ~StoresInUse();
};

}  // namespace metasync::lake
