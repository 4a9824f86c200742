#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "metasync/catalog/connect.h"
#include "transport/zookeeper.h"

namespace metasync::catalog::hiveql {

/// What a `jdbc:hive2://` URL and the flags beside it ask for.
struct Url {
  Address address;
  bool http = false;
  std::string http_path = "/cliservice";
  std::map<std::string, std::string> http_headers;
  bool sasl = true;  // For the binary transport without Kerberos: log in with PLAIN.
  std::string user;
  std::string password;
  std::map<std::string, std::string> session_settings;  // As OpenSession takes them.
  Security security;                                    // In force, with both switches set.

  /// "jdbc:hive2://host:10000": fit for messages.
  [[nodiscard]] std::string text() const;
};

/// The servers to try in turn, or where they register.
using Servers = std::variant<std::vector<Url>, ZooKeeperNode>;

/// With no URL, Endpoint::zookeeper says where they are. Throws ConfigError, which never quotes the
/// URL, for one that is malformed or unsupported.
[[nodiscard]] Servers parse_url(const Endpoint& endpoint);

/// For a server that has published `data` in ZooKeeper. Throws ConfigError.
[[nodiscard]] Url registered_url(const Endpoint& endpoint, std::string_view data);

}  // namespace metasync::catalog::hiveql
