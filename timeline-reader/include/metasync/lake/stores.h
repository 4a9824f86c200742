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
  /// Called, on any thread, whenever a client is made. So a local run reads no file of Hadoop's,
  /// and a long one meets rotated credentials. It may throw ConfigError.
  std::function<HadoopProperties()> hadoop = [] { return HadoopProperties(); };
};

/// Holds for the stores that are first opened from now on.
void configure_stores(StoreSettings settings);

/// Keeps the Java machine that HDFS would start from taking over SIGTERM, SIGINT and SIGHUP.
/// It sets a variable, so call it before any thread starts.
void prepare_for_hdfs();

}  // namespace metasync::lake
