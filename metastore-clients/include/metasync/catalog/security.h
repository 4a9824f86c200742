#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace metasync::catalog {

/// What Kerberos does for the calls that follow a login, weakest first.
enum class Protection { authentication, integrity, privacy };
using Protections = std::set<Protection>;

/// SASL's name for it: auth, auth-int or auth-conf.
[[nodiscard]] std::string_view to_string(Protection protection);

/// Reads a list with commas, of SASL's names or Hadoop's. Nullopt if one is unknown.
[[nodiscard]] std::optional<Protections> parse_protections(std::string_view list);

/// What one source says of securing a connection. Empty means not given.
struct Security {
  std::optional<bool> kerberos;
  std::string server_principal;  // In it, _HOST stands for the server's host.
  std::string principal;         // Ours. In it, _HOST stands for this machine.
  std::string keytab;            // Without one, the ticket cache is used.
  Protections protections;       // The strongest of these that the server offers is used.

  std::optional<bool> tls;
  std::string trust_store;  // Without one, the system's authorities are trusted.
  std::string trust_store_password;
  std::string key_store;  // Our certificate and key, for a server that asks for them.
  std::string key_store_password;
};

}  // namespace metasync::catalog
