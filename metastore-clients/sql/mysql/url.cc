#include "sql/mysql/url.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <optional>

#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::catalog::mysql {
namespace {

constexpr int kDefaultPort = 3306;

/// By name in lower case.
using Parameters = std::map<std::string, std::string, std::less<>>;

/// As MySQL's driver spells them, and then MariaDB's.
constexpr auto kSslModes = std::to_array<std::pair<std::string_view, SslMode>>(
    {{"disabled", SslMode::disabled},
     {"preferred", SslMode::preferred},
     {"required", SslMode::required},
     {"verify_ca", SslMode::verify_ca},
     {"verify_identity", SslMode::verify_identity},
     {"disable", SslMode::disabled},
     {"trust", SslMode::required},
     {"verify-ca", SslMode::verify_ca},
     {"verify-full", SslMode::verify_identity}});

/// These choose among the Java driver's own protocols and files, and never weaken ours.
constexpr auto kIgnoredAboutTls = std::to_array<std::string_view>(
    {"clientcertificatekeystoretype", "enabledsslciphersuites", "enabledsslprotocols",
     "enabledsslprotocolsuites", "enabledtlsprotocols", "fallbacktosystemkeystore",
     "fallbacktosystemtruststore", "tlsciphersuites", "tlsversions", "trustcertificatekeystoretype",
     "truststoretype"});

[[noreturn]] void refuse(std::string_view fault) {
  throw ConfigError(std::format(
      "--jdbc-url: {}. Write jdbc:mysql://HOST:3306/DATABASE?NAME=VALUE&NAME=VALUE, and "
      "percent-encode any @ / ? & or % in a value.",
      fault));
}

/// Removes from `text`, and returns, what follows the first `separator`.
std::string_view cut_after(std::string_view& text, char separator) {
  const std::size_t at = std::min(text.find(separator), text.size());
  const std::string_view tail = text.substr(std::min(at + 1, text.size()));
  text = text.substr(0, at);
  return tail;
}

Parameters read_parameters(std::string_view query) {
  Parameters parameters;
  for (std::string_view name : text::split(query, '&')) {
    const std::string_view value = cut_after(name, '=');
    name.remove_prefix(name.starts_with("amp;") ? 4 : 0);  // As copied out of hive-site.xml.
    parameters[text::lower(text::trim(name))] = text::percent_decode(value);
  }
  return parameters;
}

/// Removes all of these names, and gives the value of the last that was there.
std::optional<std::string> take(Parameters& parameters,
                                std::initializer_list<std::string_view> names) {
  std::optional<std::string> value;
  for (const std::string_view name : names) {
    if (auto node = parameters.extract(text::lower(name))) {
      value = std::move(node.mapped());
    }
  }
  return value;
}

std::optional<bool> take_switch(Parameters& parameters, std::string_view name) {
  const std::optional<std::string> value = take(parameters, {name});
  if (value && !text::to_boolean(text::trim(*value))) {
    refuse(std::format("its {} is neither true nor false", name));
  }
  return value ? text::to_boolean(text::trim(*value)) : std::nullopt;
}

/// Java's drivers take a file's URL.
std::string take_file(Parameters& parameters, std::initializer_list<std::string_view> names) {
  const std::string value = take(parameters, names).value_or("");
  return value.starts_with("file:") ? value.substr(std::string_view("file:").size()) : value;
}

/// To MariaDB's driver `useSSL` checks the certificate, and to MySQL's it does not. We encrypt for
/// both, where MySQL's would go on in the clear.
SslMode take_ssl_mode(Parameters& parameters, bool is_mariadb, bool has_trust_store) {
  const std::optional<bool> use = take_switch(parameters, "useSSL");
  const bool is_required = take_switch(parameters, "requireSSL") == true;
  const std::optional<bool> verify = take_switch(parameters, "verifyServerCertificate");
  const bool trusts_any = take_switch(parameters, "trustServerCertificate") == true;
  const bool any_host = take_switch(parameters, "disableSslHostnameVerification") == true;
  if (const std::optional<std::string> given = take(parameters, {"sslMode", "ssl-mode"})) {
    const auto* mode = std::ranges::find(kSslModes, text::lower(text::trim(*given)),
                                         [](const auto& pair) { return pair.first; });
    if (mode == kSslModes.end()) {
      refuse("its sslMode is none of DISABLED, PREFERRED, REQUIRED, VERIFY_CA and VERIFY_IDENTITY");
    }
    return mode->second;
  }
  if (use == false) {
    return SslMode::disabled;
  }
  if (is_mariadb && (use || has_trust_store) && !trusts_any) {
    return any_host ? SslMode::verify_ca : SslMode::verify_identity;
  }
  if (verify.value_or(has_trust_store && !trusts_any)) {
    return SslMode::verify_ca;
  }
  return use || is_required ? SslMode::required : SslMode::preferred;
}

void read_security(Parameters& parameters, bool is_mariadb, const Security& flags,
                   Options& options) {
  Security& stores = options.stores;
  stores.trust_store =
      take_file(parameters, {"trustCertificateKeyStoreUrl", "trustStore", "serverSslCert"});
  stores.trust_store_password =
      take(parameters, {"trustCertificateKeyStorePassword", "trustStorePassword"}).value_or("");
  stores.key_store = take_file(parameters, {"clientCertificateKeyStoreUrl", "keyStore"});
  stores.key_store_password =
      take(parameters, {"clientCertificateKeyStorePassword", "keyStorePassword"}).value_or("");
  options.ssl_mode = take_ssl_mode(parameters, is_mariadb, !stores.trust_store.empty());
  for (const auto member : {&Security::trust_store, &Security::trust_store_password,
                            &Security::key_store, &Security::key_store_password}) {
    stores.*member = (flags.*member).empty() ? stores.*member : flags.*member;
  }
  if (flags.tls.has_value() || !flags.trust_store.empty() || !flags.key_store.empty()) {
    options.ssl_mode = flags.tls.value_or(true) ? SslMode::verify_identity : SslMode::disabled;
  }
  // The drivers have hundreds of parameters that tune Java, but a misspelt sslMode must not pass.
  for (const auto& [name, value] : parameters) {
    if ((name.contains("ssl") || name.contains("tls") || name.contains("certificate")) &&
        !std::ranges::contains(kIgnoredAboutTls, name)) {
      refuse("it has a parameter about TLS that we don't know. Use sslMode");
    }
  }
}

}  // namespace

Options connection_options(const Endpoint& endpoint) {
  std::string_view rest = text::trim(endpoint.jdbc_url);
  Parameters parameters = read_parameters(cut_after(rest, '?'));
  const std::size_t hosts_at = rest.find("//");
  if (hosts_at == std::string_view::npos) {
    refuse("it names no host");
  }
  const bool is_mariadb = text::lower(rest.substr(0, hosts_at)).contains("mariadb");
  rest.remove_prefix(hosts_at + 2);

  Options options{.user = endpoint.user, .password = endpoint.password};
  if (const std::size_t at = rest.rfind('@'); at != std::string_view::npos) {
    std::string_view user = rest.substr(0, at);
    if (user.contains(':')) {
      options.password = text::percent_decode(cut_after(user, ':'));
    }
    options.user = text::percent_decode(user);
    rest.remove_prefix(at + 1);
  }
  options.user = take(parameters, {"user"}).value_or(options.user);
  options.password = take(parameters, {"password"}).value_or(options.password);
  options.database = text::percent_decode(cut_after(rest, '/'));
  // Servers repeat users' and databases' names in their errors.
  if (options.database.find_first_of(";=&:") != std::string::npos ||
      text::lower(options.user).contains("password=")) {
    refuse("the user's or the database's name runs on into other text");
  }
  for (const std::string_view server : text::split(rest, ',')) {
    auto address = parse_authority(server, kDefaultPort);
    if (!address) {
      refuse(std::format("it {}", address.error()));
    }
    if (options.server.host.empty()) {
      options.server = *std::move(address);
    }
  }
  if (options.server.host.empty() || options.database.empty()) {
    refuse(options.server.host.empty() ? "it names no host" : "it names no database");
  }
  options.user = options.user.empty() ? "hive" : options.user;  // As Hudi's default.
  read_security(parameters, is_mariadb, endpoint.security, options);
  return options;
}

}  // namespace metasync::catalog::mysql
