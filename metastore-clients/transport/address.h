#pragma once

#include <expected>
#include <string>
#include <string_view>

namespace metasync::catalog {

struct Address {
  std::string host;  // An IPv6 address has no brackets.
  int port = 0;

  /// "host:9083".
  [[nodiscard]] std::string authority() const;
};

/// Reads "host", "host:port" or "[::1]:port". The error follows a URI: "has no valid port".
[[nodiscard]] std::expected<Address, std::string_view> parse_authority(std::string_view authority,
                                                                       int default_port);

/// The host, in lower case, of an HTTP or HTTPS URL with no user, query or fragment. Else "".
[[nodiscard]] std::string http_host(std::string_view url);

}  // namespace metasync::catalog
