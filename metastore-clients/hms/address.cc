#include "hms/address.h"

#include <algorithm>
#include <cctype>
#include <format>

#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::catalog::hms {
namespace {

constexpr int kDefaultPort = 9083;
constexpr int kGreatestPort = 65535;

[[noreturn]] void refuse(std::string_view uri, std::string_view fault) {
  // What follows these may be a password.
  const std::string_view shown =
      uri.substr(0, uri.contains('@') ? uri.find(':') : uri.find_first_of(";?"));
  throw ConfigError(std::format("--metastore-uris: {:?}{} {}. Write it as thrift://HOST:PORT.",
                                shown, shown == uri ? "" : "...", fault));
}

bool is_host(std::string_view host, std::string_view marks) {
  return !host.empty() && std::ranges::all_of(host, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.contains(c);
  });
}

std::string_view without_scheme(std::string_view uri) {
  const std::size_t end = uri.find("://");
  if (end == std::string_view::npos) {
    return uri;
  }
  const std::string scheme = text::lower(uri.substr(0, end));
  if (scheme == "zk" || scheme == "zookeeper") {
    refuse(uri, "asks for discovery through ZooKeeper, which is not supported");
  }
  if (scheme != "thrift") {
    refuse(uri, scheme.starts_with("jdbc:") ? "is a JDBC URL, which belongs in --jdbc-url"
                                            : "is not a Thrift URI");
  }
  return uri.substr(end + 3);
}

Address parse_address(std::string_view uri) {
  std::string_view rest = without_scheme(uri);
  rest = rest.substr(0, rest.find_last_not_of('/') + 1);
  const bool ipv6 = rest.starts_with('[') && rest.contains(']');
  const std::string_view host =
      ipv6 ? rest.substr(1, rest.find(']') - 1) : rest.substr(0, rest.find(':'));
  rest.remove_prefix(host.size() + (ipv6 ? 2 : 0));
  if (!is_host(host, ipv6 ? ":.%" : "-._")) {
    refuse(uri, "has no valid host");
  }
  if (rest.empty()) {
    return {.host = std::string(host), .port = kDefaultPort};
  }
  const auto port = rest.starts_with(':') ? text::to_integer(rest.substr(1)).value_or(0) : 0;
  if (port < 1 || port > kGreatestPort) {
    refuse(uri, "has no valid port");
  }
  return {.host = std::string(host), .port = static_cast<int>(port)};
}

}  // namespace

std::string Address::text() const {
  return "thrift://" + (host.contains(':') ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

std::vector<Address> parse_addresses(std::span<const std::string> uris) {
  std::vector<Address> addresses;
  for (const std::string& list : uris) {
    for (const std::string& uri : text::split_list(list)) {
      addresses.push_back(parse_address(uri));
    }
  }
  return addresses;
}

}  // namespace metasync::catalog::hms
