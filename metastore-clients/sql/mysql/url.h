#pragma once

#include <cstdint>
#include <string>

#include "metasync/catalog/connect.h"
#include "transport/address.h"

namespace metasync::catalog::mysql {

/// As the `sslMode` of MySQL's own driver, weakest first.
enum class SslMode : std::uint8_t { disabled, preferred, required, verify_ca, verify_identity };

struct Options {
  Address server;  // The first. Any other may be a replica, which must not be written to.
  std::string database;
  std::string user;
  std::string password;
  SslMode ssl_mode = SslMode::preferred;
  Security stores;  // Only its trust store and key store count.
};

/// From a URL of MySQL's or MariaDB's JDBC driver. The URL overrides the user and the password of
/// `endpoint`, whose TLS settings override the URL's.
/// Throws ConfigError, which quotes nothing of a URL that may hold a password.
[[nodiscard]] Options connection_options(const Endpoint& endpoint);

}  // namespace metasync::catalog::mysql
