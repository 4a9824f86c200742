#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metasync/catalog/connect.h"
#include "transport/http_stream.h"
#include "transport/zookeeper.h"

namespace metasync::catalog::hms {

/// What --metastore-uris and the settings beside it ask for.
struct Servers {
  std::vector<Address> addresses;
  std::optional<ZooKeeperNode> zookeeper;  // If it is set, `addresses` are read from there.
  std::string http_path;                   // With its leading slash. Empty: not over HTTP.
  Security security;                       // In force, with both switches set.

  /// Throws ConfigError for a URI that is malformed, or that does not go with the others.
  [[nodiscard]] static Servers of(const Endpoint& endpoint);

  /// Such as "thrift://host:9083".
  [[nodiscard]] std::string uri(const Address& address) const;
  /// Reads `addresses` anew. Throws ConnectionError.
  void ask_zookeeper(const Endpoint& endpoint);
  /// It reads the token for each request, and must not outlive `endpoint`.
  [[nodiscard]] HttpTarget http_target(const Address& address, const Endpoint& endpoint) const;
};

}  // namespace metasync::catalog::hms
