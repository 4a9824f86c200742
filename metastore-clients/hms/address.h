#pragma once

#include <span>
#include <string>
#include <vector>

namespace metasync::catalog::hms {

struct Address {
  std::string host;  // An IPv6 address has no brackets.
  int port = 0;

  /// "thrift://host:9083".
  [[nodiscard]] std::string text() const;
};

/// The servers in `uris`, each of which may be a list with commas. The scheme and the port may be
/// left out. Throws ConfigError for one that is malformed.
[[nodiscard]] std::vector<Address> parse_addresses(std::span<const std::string> uris);

}  // namespace metasync::catalog::hms
