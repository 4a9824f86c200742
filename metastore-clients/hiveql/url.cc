#include "hiveql/url.h"

#include <algorithm>
#include <format>

#include "metasync/errors.h"
#include "metasync/text.h"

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

/// A line break would start another header.
std::string header_text(std::string_view value) {
  if (std::ranges::any_of(value, [](unsigned char c) { return c < ' '; })) {
    malformed("has a control character in an HTTP path or header");
  }
  return std::string(value);
}

void refuse_unsupported(std::string_view key, std::string_view value) {
  constexpr std::string_view kUsePlain =
      "Use a HiveServer2 that takes a user and password, or has no login (auth=noSasl).";
  if ((key == "servicediscoverymode" && value.starts_with("zookeeper")) ||
      key == "zookeepernamespace") {
    unsupported("finding HiveServer2 through ZooKeeper", "Name one server's host and port.");
  }
  if (key == "principal" || key == "kerberosauthtype" ||
      (key == "auth" && value.starts_with("kerberos"))) {
    unsupported("logging in with Kerberos", kUsePlain);
  }
  if ((key == "ssl" || key == "twoway") && value != "false") {
    unsupported("TLS to HiveServer2", "Connect through a local TLS tunnel, and leave out ssl.");
  }
  if (key == "auth" && value != "nosasl" && value != "none" && value != "plain" &&
      value != "ldap" && value != "custom" && value != "pam") {
    unsupported("logging in with a token or a browser (auth)", kUsePlain);
  }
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

}  // namespace

std::string Url::text() const { return "jdbc:hive2://" + address.authority(); }

Url parse_url(const Endpoint& endpoint) {
  std::string_view rest = text::trim(endpoint.jdbc_url);
  if (!rest.substr(0, rest.find(';')).contains("://")) {
    malformed("has no host");
  }
  rest.remove_prefix(rest.find("://") + 3);
  take_after(rest, rest.find('#'));  // Hive variables, which no statement of ours reads.
  const std::string_view settings = take_after(rest, rest.find('?'));
  const std::string_view parameters = take_after(rest, rest.find(';'));
  take_after(rest, rest.find('/'));  // Each statement names its own database.

  Url url;
  for (const auto& [name, value] : pairs_in(parameters)) {
    apply_parameter(name, value, url);
  }
  for (const auto& [name, value] : pairs_in(settings)) {
    if (!apply_transport(text::lower(name), value, url)) {
      url.session_settings["set:hiveconf:" + name] = value;
    }
  }
  if (rest.contains(',')) {
    unsupported("a list of servers", "Name one server, or a load balancer.");
  }
  auto address = hms::parse_authority(rest, url.http ? kHttpPort : kBinaryPort);
  if (!address) {
    malformed(address.error());
  }
  url.address = *std::move(address);
  choose_login(endpoint.user, url.user);
  choose_login(endpoint.password, url.password);
  return url;
}

}  // namespace metasync::catalog::hiveql
