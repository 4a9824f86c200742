#include "metasync/catalog/connect.h"

#include <algorithm>
#include <format>

#include <spdlog/spdlog.h>

#include "hiveql/hiveql_catalog.h"
#include "hms/hms_catalog.h"
#include "metasync/errors.h"
#include "metasync/text.h"
#include "postgres/module.h"

namespace metasync::catalog {
namespace {

using Catalog = std::unique_ptr<MetaSyncOperations>;

[[noreturn]] void refuse(std::string_view what) {
  throw ConfigError(std::format(
      "{} is not supported. Use --sync-mode hms with --metastore-uris thrift://HOST:9083.", what));
}

bool has_uris(const Endpoint& endpoint) {
  return std::ranges::any_of(endpoint.metastore_uris,
                             [](const std::string& uri) { return !text::split_list(uri).empty(); });
}

/// The kind of server in a JDBC URL, such as "hive2". The rest is never shown: it may hold a
/// password.
std::string url_kind(const Endpoint& endpoint) {
  std::string url = text::lower(text::trim(endpoint.jdbc_url));
  if (url.starts_with("jdbc:")) {
    url.erase(0, std::string_view("jdbc:").size());
  }
  const std::size_t end = url.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789");
  return end != std::string::npos && url[end] == ':' ? url.substr(0, end) : "";
}

Catalog connect_thrift(const Endpoint& endpoint) {
  if (!has_uris(endpoint)) {
    throw ConfigError("No metastore is named. Pass --metastore-uris thrift://HOST:9083.");
  }
  return hms::make_catalog(hms::parse_addresses(endpoint.metastore_uris), endpoint);
}

Catalog connect_jdbc(const Endpoint& endpoint) {
  if (text::trim(endpoint.jdbc_url).empty()) {
    throw ConfigError(
        "--sync-mode jdbc needs --jdbc-url. To call the metastore instead, use --sync-mode hms "
        "with --metastore-uris thrift://HOST:9083.");
  }
  const std::string kind = url_kind(endpoint);
  if (kind == "hive2") {
    return hiveql::make_catalog(endpoint);
  }
  if (kind == "postgresql" || kind == "postgres") {
    // Passed over in silence, these would leave the connection open to anyone on the path.
    if (const Security& given = endpoint.security;
        given.tls.value_or(!given.trust_store.empty() || !given.key_store.empty())) {
      throw ConfigError(
          "--ssl, --ssl-trust-store and --ssl-key-store are not for PostgreSQL. Put "
          "sslmode=verify-full "
          "and sslrootcert=FILE in --jdbc-url instead.");
    }
    return Catalog(module_function<decltype(metasync_postgres_catalog)>(
        "postgres", "metasync_postgres_catalog")(endpoint));
  }
  if (kind == "mysql" || kind == "mariadb") {
    refuse("--jdbc-url: writing to the metastore's MySQL database");
  }
  refuse(kind.empty() ? "--jdbc-url: a URL of this form"
                      : std::format("--jdbc-url: a {:?} URL", kind));
}

Catalog connect_hiveql(const Endpoint& endpoint) {
  if (url_kind(endpoint) == "hive2") {
    return hiveql::make_catalog(endpoint);
  }
  Catalog catalog = connect_thrift(endpoint);
  spdlog::info(
      "--sync-mode hiveql has no HiveServer2 URL, so the metastore is called over Thrift.");
  return catalog;
}

}  // namespace

Catalog connect(const Endpoint& endpoint) {
  std::string mode = text::lower(text::trim(endpoint.mode));
  if (mode.empty()) {
    mode = has_uris(endpoint) || text::trim(endpoint.jdbc_url).empty() ? "hms" : "jdbc";
  }
  if (mode == "hms") {
    return connect_thrift(endpoint);
  }
  if (mode == "jdbc") {
    return connect_jdbc(endpoint);
  }
  if (mode == "hiveql" || mode == "hivesql") {
    return connect_hiveql(endpoint);
  }
  if (mode == "glue" || mode == "datahub") {
    refuse("--sync-mode " + mode);
  }
  throw ConfigError(
      std::format("--sync-mode: {:?} is no mode. Use hms, jdbc or hiveql.", endpoint.mode));
}

}  // namespace metasync::catalog
