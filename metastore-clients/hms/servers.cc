#include "hms/servers.h"

#include <format>

#include "core/connection_error.h"
#include "metasync/errors.h"
#include "metasync/location.h"
#include "metasync/text.h"
#include "security/choice.h"
#include "security/store.h"

namespace metasync::catalog::hms {
namespace {

constexpr int kDefaultPort = 9083;

[[noreturn]] void refuse(std::string_view uri, std::string_view fault) {
  // What follows these may be a password.
  const std::string_view shown =
      uri.substr(0, uri.contains('@') ? uri.find(':') : uri.find_first_of(";?"));
  throw ConfigError(std::format("--metastore-uris: {:?}{} {}. Write it as thrift://HOST:PORT.",
                                shown, shown == uri ? "" : "...", fault));
}

/// In lower case, or "".
std::string scheme_of(std::string_view uri) {
  return uri.contains("://") ? text::lower(uri.substr(0, uri.find("://"))) : "";
}

std::string_view without_scheme(std::string_view uri) {
  return uri.contains("://") ? uri.substr(uri.find("://") + 3) : uri;
}

/// Also sets the path of an HTTP URL that has one.
Address parse_address(std::string_view uri, std::string& http_path) {
  const std::string scheme = scheme_of(uri);
  std::string_view rest = without_scheme(uri);
  rest = rest.substr(0, rest.find_last_not_of('/') + 1);
  int port = kDefaultPort;
  if (scheme == "http" || scheme == "https") {
    port = scheme == "http" ? 80 : 443;
    if (const std::size_t slash = rest.find('/'); slash != std::string_view::npos) {
      http_path = rest.substr(slash);
      rest = rest.substr(0, slash);
    }
  } else if (!scheme.empty() && scheme != "thrift") {
    refuse(uri, scheme.starts_with("jdbc:") ? "is a JDBC URL, which belongs in --jdbc-url"
                                            : "is not a Thrift URI");
  }
  auto address = parse_authority(rest, port);
  if (!address || http_path.find_first_of("?;# ") != std::string::npos ||
      !is_header_text(http_path)) {
    refuse(uri, address.error_or("has no valid path"));
  }
  return *std::move(address);
}

/// "zk://a:2181,b:2181/name" gives the node itself, and Hive's own settings give a root above it.
ZooKeeperNode parse_zookeeper(const std::vector<std::string>& uris, const ZooKeeperSettings& site,
                              bool may_name_node) {
  std::string quorum;
  for (const std::string& uri : uris) {
    quorum.append(quorum.empty() ? "" : ",").append(without_scheme(uri));
  }
  const bool names_node = may_name_node && quorum.find('/') < quorum.size() - 1;
  return ZooKeeperNode::parse(quorum, names_node ? "" : site.metastore_namespace, site.port,
                              "--metastore-uris");
}

std::string token_of(const MetastoreHttp& http) {
  std::string token = http.token;
  if (!http.token_file.empty()) {
    token = text::decode_file(security::read_key_file("token file", http.token_file)).value_or("");
  }
  token = text::trim(token);
  if (!is_header_text(token) || (token.empty() && !http.token_file.empty())) {
    throw ConfigError(std::format("{} must be one line of text. Check the token.",
                                  http.token_file.empty()
                                      ? "--metastore-token"
                                      : std::format("The token file {:?}", http.token_file)));
  }
  return token;
}

}  // namespace

Servers Servers::of(const Endpoint& endpoint) {
  const std::vector<std::string> uris = text::split_list(text::join(endpoint.metastore_uris, ","));
  const std::string scheme = scheme_of(uris.at(0));
  const bool is_url = scheme == "http" || scheme == "https";
  Servers servers;
  if (is_url || endpoint.http.is_on) {
    servers.http_path = Location("/" + endpoint.http.path).path();
  }
  const bool has_own_scheme = scheme == "zk" || scheme == "zookeeper";
  if (has_own_scheme || (endpoint.zookeeper.lists_metastores && !is_url)) {
    servers.zookeeper = parse_zookeeper(uris, endpoint.zookeeper, has_own_scheme);
  }
  for (const std::string& uri : servers.zookeeper ? std::vector<std::string>() : uris) {
    const std::string path = servers.http_path;
    servers.addresses.push_back(parse_address(uri, servers.http_path));
    if (((is_url || scheme_of(uri).starts_with("http")) && scheme_of(uri) != scheme) ||
        (servers.addresses.size() > 1 && servers.http_path != path)) {
      refuse(uri, "differs from the first in its scheme or path");
    }
  }

  Security given = endpoint.security;
  if (is_url) {
    if (given.tls == (scheme == "http")) {
      throw ConfigError(
          std::format("--ssl contradicts {}:// in --metastore-uris. Leave it out.", scheme));
    }
    given.tls = scheme == "https";
  }
  Security site = endpoint.metastore_security;
  if (!servers.http_path.empty()) {
    site.kerberos.reset();  // Hive's own client, too, uses no SASL over HTTP.
  }
  servers.security = security::choose(given, {&site, 1});
  const bool has_token = !token_of(endpoint.http).empty();
  if (servers.http_path.empty() ? has_token : *servers.security.kerberos) {
    throw ConfigError(has_token && servers.http_path.empty()
                          ? "A metastore takes a token only over HTTP. Give an https:// URL in "
                            "--metastore-uris, or leave the token out."
                          : "A metastore takes no Kerberos login over HTTP. Pass --kerberos false, "
                            "and give --metastore-token.");
  }
  return servers;
}

std::string Servers::uri(const Address& address) const {
  const char* http = *security.tls ? "https" : "http";
  return std::format("{}://{}{}", http_path.empty() ? "thrift" : http, address.authority(),
                     http_path);
}

void Servers::ask_zookeeper(const Endpoint& endpoint) {
  std::vector<Address> found;
  for (const std::string& data : zookeeper.value().read_children(endpoint)) {
    if (auto address = parse_authority(data, kDefaultPort)) {
      found.push_back(*std::move(address));
    }
  }
  if (found.empty()) {
    fail_permanently(
        std::format("lists no metastore under {:?}. Check the namespace.", zookeeper.value().path));
  }
  addresses = std::move(found);
}

HttpTarget Servers::http_target(const Address& address, const Endpoint& endpoint) const {
  if (!is_header_text(endpoint.hadoop_user)) {
    throw ConfigError("HADOOP_USER_NAME holds a control character. Correct it.");
  }
  const auto headers = [&endpoint] {
    const std::string token = token_of(endpoint.http);
    return token.empty() ? std::format("x-actor-username: {}\r\n", endpoint.hadoop_user)
                         : std::format("Authorization: Bearer {}\r\n", token);
  };
  return {
      .address = address,
      .path = http_path,
      .headers = headers,
      .login_remedy =
          [] {
            return "Give a current token, as METASYNC_METASTORE_TOKEN or --metastore-token-file.";
          },
      .path_setting = "the path in --metastore-uris"};
}

}  // namespace metasync::catalog::hms
