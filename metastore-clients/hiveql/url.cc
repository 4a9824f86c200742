#include "hiveql/url.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "metasync/errors.h"
#include "metasync/text.h"
#include "security/choice.h"
#include "transport/http_stream.h"

namespace metasync::catalog::hiveql {
namespace {

constexpr int kBinaryPort = 10000;
constexpr int kHttpPort = 10001;
constexpr const char* kDefaultLogin = "hive";  // As Hudi's, for both the user and the password.

[[noreturn]] void malformed(std::string_view fault) {
  throw ConfigError(std::format(
      "--jdbc-url {}. Write it as jdbc:hive2://HOST:PORT/DATABASE;name=value;name=value.", fault));
}

[[noreturn]] void unsupported(std::string_view what, std::string_view remedy) {
  throw ConfigError(std::format("--jdbc-url: {} is not supported. {}", what, remedy));
}

/// Removes and returns what follows `mark`.
std::string_view take_after(std::string_view& text, std::size_t mark) {
  const std::string_view tail = mark == std::string_view::npos ? "" : text.substr(mark + 1);
  text = text.substr(0, mark);
  return tail;
}

std::vector<std::pair<std::string, std::string>> pairs_in(std::string_view list) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& item : text::split_list(list, ';')) {
    std::string_view key = item;
    if (!key.contains('=')) {
      malformed("has a parameter with no value");
    }
    const std::string_view value = take_after(key, key.find('='));
    pairs.emplace_back(text::trim(key), text::trim(value));
  }
  return pairs;
}

std::string header_text(std::string_view value) {
  if (!is_header_text(value)) {
    malformed("has a control character in an HTTP path or header");
  }
  return std::string(value);
}

void refuse_unsupported(std::string_view key, std::string_view value) {
  if (key == "servicediscoverymode" && value != "zookeeper" && value != "none" && !value.empty()) {
    unsupported("this serviceDiscoveryMode", "Use zooKeeper, or name the servers.");
  }
  constexpr auto kLogins = std::to_array<std::string_view>(
      {"nosasl", "none", "plain", "ldap", "custom", "pam", "kerberos"});
  if (key == "auth" && !std::ranges::contains(kLogins, value)) {
    unsupported("logging in with a token or a browser (auth)", "Use Kerberos or a password.");
  }
}

bool switch_value(std::string_view name, std::string_view value) {
  const std::optional<bool> on = text::to_boolean(value);
  if (!on) {
    malformed(std::format("has a value for {} that is neither true nor false", name));
  }
  return *on;
}

void apply_security(std::string_view key, const std::string& value, Security& security) {
  if (key == "auth") {
    // To Hive's driver, only noSasl overrules a principal.
    if (text::equal_ignoring_case(value, "nosasl")) {
      security.kerberos = false;
    } else if (text::equal_ignoring_case(value, "kerberos")) {
      security.kerberos = true;
    }
  } else if (key == "principal" && !value.empty()) {
    security.server_principal = value;
    security.kerberos = security.kerberos.value_or(true);
  } else if (key == "saslqop" || key == "sasl.qop") {
    const std::optional<Protections> protections = parse_protections(value);
    if (!protections) {
      malformed("has a saslQop that is none of auth, auth-int and auth-conf");
    }
    security.protections = *protections;
  } else if (key == "ssl") {
    security.tls = switch_value(key, value);
  } else if (key == "ssltruststore") {
    security.trust_store = value;
  } else if (key == "truststorepassword") {
    security.trust_store_password = value;
  } else if (key == "sslkeystore") {
    security.key_store = value;
  } else if (key == "keystorepassword") {
    security.key_store_password = value;
  }
}

/// The flags, then the URL, then hive-site.xml.
Security choose_security(const Endpoint& endpoint, const Url& url) {
  Security site = endpoint.hiveserver2_security;
  if (!url.password.empty() || !endpoint.password.empty()) {
    site.kerberos.reset();  // Someone who gives a password means to use it.
  }
  Security chosen = security::choose(endpoint.security, std::array{url.security, site});
  if (*chosen.kerberos && url.http && !*chosen.tls && !chosen.protections.empty() &&
      !chosen.protections.contains(Protection::authentication)) {
    unsupported("SASL protection over HTTP", "Add ;ssl=true, or use the binary transport.");
  }
  return chosen;
}

/// False if the parameter is not about the transport. Old URLs give these as Hive settings.
bool apply_transport(std::string_view key, std::string_view value, Url& url) {
  if (key == "transportmode" || key == "hive.server2.transport.mode") {
    url.http = text::equal_ignoring_case(value, "http");
    if (!url.http && !text::equal_ignoring_case(value, "binary")) {
      malformed("has a transportMode that is neither binary nor http");
    }
  } else if (key == "httppath" || key == "hive.server2.thrift.http.path") {
    url.http_path = (value.starts_with('/') ? "" : "/") + header_text(value);
  } else {
    return false;
  }
  return true;
}

/// The other parameters tune Hive's JDBC driver, and are passed over.
void apply_parameter(const std::string& name, const std::string& value, Url& url) {
  constexpr std::string_view kHeader = "http.header.";
  const std::string key = text::lower(name);
  refuse_unsupported(key, text::lower(value));
  apply_security(key, value, url.security);
  if (key == "auth") {
    url.sasl = !text::equal_ignoring_case(value, "nosasl");
  } else if (key == "user") {
    url.user = value;
  } else if (key == "password") {
    url.password = value;
  } else if (key == "hive.server2.proxy.user") {
    url.session_settings[key] = value;
  } else if (key.starts_with(kHeader)) {
    url.http_headers[header_text(name.substr(kHeader.size()))] = header_text(value);
  } else {
    apply_transport(key, value, url);
  }
}

/// A flag beats the URL.
void choose_login(const std::string& flag, std::string& chosen) {
  if (!flag.empty() || chosen.empty()) {
    chosen = flag.empty() ? kDefaultLogin : flag;
  }
}

using Pairs = std::vector<std::pair<std::string, std::string>>;

/// The parts of a URL.
struct Parts {
  std::string hosts;
  Pairs parameters;
  Pairs settings;

  [[nodiscard]] std::optional<std::string> parameter(std::string_view name) const {
    const auto found = std::ranges::find_if(
        parameters, [&](const auto& pair) { return text::equal_ignoring_case(pair.first, name); });
    return found == parameters.end() ? std::nullopt : std::optional(found->second);
  }
};

Parts split_url(const Endpoint& endpoint) {
  std::string_view rest = text::trim(endpoint.jdbc_url);
  if (rest.empty()) {
    return {};
  }
  if (!rest.substr(0, rest.find(';')).contains("://")) {
    malformed("has no host");
  }
  rest.remove_prefix(rest.find("://") + 3);
  take_after(rest, rest.find('#'));  // Hive variables, which no statement of ours reads.
  const std::string_view settings = take_after(rest, rest.find('?'));
  const std::string_view parameters = take_after(rest, rest.find(';'));
  take_after(rest, rest.find('/'));  // Each statement names its own database.
  return {std::string(rest), pairs_in(parameters), pairs_in(settings)};
}

/// All but the address. `defaults` are parameters that the URL's own override.
Url read_parameters(const Endpoint& endpoint, const Parts& parts, const Pairs& defaults = {}) {
  Url url;
  for (const auto& [name, value] : std::array{defaults, parts.parameters} | std::views::join) {
    apply_parameter(name, value, url);
  }
  for (const auto& [name, value] : parts.settings) {
    if (!apply_transport(text::lower(name), value, url)) {
      url.session_settings["set:hiveconf:" + name] = value;
    }
  }
  url.security = choose_security(endpoint, url);
  choose_login(endpoint.user, url.user);
  choose_login(endpoint.password, url.password);
  return url;
}

Url with_address(Url url, std::string_view authority) {
  auto address = parse_authority(authority, url.http ? kHttpPort : kBinaryPort);
  if (!address) {
    malformed(address.error());
  }
  url.address = *std::move(address);
  return url;
}

/// Anyone on the path to ZooKeeper could change what a server has published. So that may turn TLS
/// and Kerberos on, but never off, and names a principal only where nothing else does.
Pairs parameters_for(const Endpoint& endpoint, const Parts& parts, Properties& published) {
  Pairs parameters;
  for (const auto& [name, key] : {std::pair("transportMode", "hive.server2.transport.mode"),
                                  {"httpPath", "hive.server2.thrift.http.path"}}) {
    if (published.contains(key)) {
      parameters.emplace_back(name, published[key]);
    }
  }
  if (text::to_boolean(published["hive.server2.use.SSL"]) == true) {
    parameters.emplace_back("ssl", "true");
  }
  const std::string login = text::lower(published["hive.server2.authentication"]);
  if (parts.parameter("auth") || *read_parameters(endpoint, parts).security.kerberos) {
    if (endpoint.hiveserver2_security.server_principal.empty()) {
      parameters.emplace_back("principal",
                              published["hive.server2.authentication.kerberos.principal"]);
    }
  } else if (login == "nosasl") {
    parameters.emplace_back("auth", login);
  } else if (login.contains("kerberos") && !parts.parameter("password") &&
             endpoint.password.empty()) {
    parameters.emplace_back("principal",
                            published["hive.server2.authentication.kerberos.principal"]);
  }
  return parameters;
}

}  // namespace

std::string Url::text() const { return "jdbc:hive2://" + address.authority(); }

Servers parse_url(const Endpoint& endpoint) {
  const Parts parts = split_url(endpoint);
  const Url shared = read_parameters(endpoint, parts);
  const ZooKeeperSettings& site = endpoint.zookeeper;
  if (text::trim(endpoint.jdbc_url).empty()) {
    return ZooKeeperNode::parse(site.quorum, site.hiveserver2_namespace, site.port,
                                "hive.zookeeper.quorum");
  }
  if (text::equal_ignoring_case(parts.parameter("serviceDiscoveryMode").value_or(""),
                                "zookeeper")) {
    return ZooKeeperNode::parse(
        parts.hosts, parts.parameter("zooKeeperNamespace").value_or(site.hiveserver2_namespace),
        site.port, "--jdbc-url");
  }
  std::vector<Url> urls;
  for (const std::string_view host : text::split(parts.hosts, ',')) {
    urls.push_back(with_address(shared, text::trim(host)));
  }
  if (urls.empty()) {
    malformed("has no valid host");
  }
  return urls;
}

// A server publishes "key=value;key=value", or before Hive 2 just its address.
Url registered_url(const Endpoint& endpoint, std::string_view data) {
  const Parts parts = split_url(endpoint);
  if (!data.contains('=')) {
    return with_address(read_parameters(endpoint, parts), data);
  }
  const Pairs pairs = pairs_in(data);
  Properties published(pairs.begin(), pairs.end());
  Url url = read_parameters(endpoint, parts, parameters_for(endpoint, parts, published));
  const std::string port =
      published[url.http ? "hive.server2.thrift.http.port" : "hive.server2.thrift.port"];
  const Address host{published["hive.server2.thrift.bind.host"],
                     static_cast<int>(text::to_integer(port).value_or(0))};
  return with_address(std::move(url), host.authority());
}

}  // namespace metasync::catalog::hiveql
