#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "metasync/catalog/model.h"
#include "metasync/config/cron.h"

namespace metasync::config {

/// Where tables are looked for: under a root, among a catalog's entries, or both. Patterns are for
/// the path below the root, and for an entry's name.
struct Discovery {
  std::string root;
  bool from_catalog = false;
  std::vector<std::string> entry_patterns;  // Empty: all.
  std::vector<std::string> include;         // Empty: all.
  std::vector<std::string> exclude;
  std::size_t max_depth = 6;

  [[nodiscard]] bool searches() const { return from_catalog || !root.empty(); }
};

/// One of `count` disjoint shares of the tables, numbered from 0.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// When the service looks at a table unasked.
struct Schedule {
  std::chrono::milliseconds interval = std::chrono::seconds(30);
  std::optional<Cron> cron;                         // In place of `interval`.
  std::optional<std::chrono::milliseconds> jitter;  // Nullopt: a tenth of `interval`.
  std::chrono::milliseconds ddl_grace = std::chrono::seconds(10);  // See engine::Policy.
  bool watch = true;
};

struct Listen {
  std::string host = "127.0.0.1";
  int port = 8080;  // 0: any that is free.

  bool operator==(const Listen&) const = default;
};

struct HttpSettings {
  Listen listen;
  std::string token;
  std::string token_file;
  bool allow_anonymous = false;
  std::vector<std::string> allowed_hosts;  // Names for the service, beside its own address.
  std::string certificate_file;
  std::string key_file;
  std::size_t max_body_bytes = std::size_t{16} << 20U;
  std::size_t max_rate = 500;  // Requests a second.
};

struct KafkaSettings {
  std::vector<std::string> brokers;  // Empty: no Kafka.
  std::vector<std::string> topics;
  std::string group = "metasync";
  catalog::Properties properties;  // librdkafka's.

  bool operator==(const KafkaSettings&) const = default;
};

struct ServiceSettings {
  HttpSettings http;
  KafkaSettings kafka;
  std::string webhook_url;
  std::chrono::milliseconds discover_interval = std::chrono::minutes(1);
  std::chrono::milliseconds drain_timeout = std::chrono::seconds(25);
};

}  // namespace metasync::config
