#include "metasync/catalog/connect.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include <spdlog/spdlog.h>

#include "core/modules.h"
#include "datahub/back_end.h"
#include "glue/back_end.h"
#include "hiveql/hiveql_catalog.h"
#include "hms/hms_catalog.h"
#include "metasync/errors.h"
#include "metasync/safe_text.h"
#include "metasync/system.h"
#include "metasync/text.h"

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

/// Whether hive-site.xml's ZooKeeper stands in for a JDBC URL.
bool finds_hiveserver2(const Endpoint& endpoint) {
  return endpoint.zookeeper.lists_hiveserver2 && text::trim(endpoint.jdbc_url).empty();
}

Catalog connect_thrift(const Endpoint& endpoint) {
  if (!has_uris(endpoint)) {
    throw ConfigError("No metastore is named. Pass --metastore-uris thrift://HOST:9083.");
  }
  const auto open = [endpoint] { return hms::make_catalog(endpoint); };
  return hms::parallel_catalog(open, endpoint);
}

Catalog connect_jdbc(const Endpoint& endpoint) {
  if (finds_hiveserver2(endpoint)) {
    return hiveql::make_catalog(endpoint);
  }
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
          "sslmode=verify-full and sslrootcert=FILE in --jdbc-url instead.");
    }
    return connect_module("postgres", endpoint);
  }
  if (kind == "mysql" || kind == "mariadb") {
    return connect_module("mysql", endpoint);
  }
  refuse(kind.empty() ? "--jdbc-url: a URL of this form"
                      : std::format("--jdbc-url: a {:?} URL", kind));
}

Catalog connect_hiveql(const Endpoint& endpoint) {
  if (url_kind(endpoint) == "hive2" || (finds_hiveserver2(endpoint) && !has_uris(endpoint))) {
    return hiveql::make_catalog(endpoint);
  }
  Catalog catalog = connect_thrift(endpoint);
  spdlog::info(
      "--sync-mode hiveql has no HiveServer2 URL, so the metastore is called over Thrift.");
  return catalog;
}

Catalog connect_metastore(const Endpoint& endpoint) {
  const std::string mode = mode_of(endpoint);
  if (mode == "hms") {
    return connect_thrift(endpoint);
  }
  if (mode == "jdbc") {
    return connect_jdbc(endpoint);
  }
  if (mode == "hiveql" || mode == "hivesql") {
    return connect_hiveql(endpoint);
  }
  std::string modes = "hms, jdbc, hiveql";
  for (const BackEnd* other : back_ends().subspan(1)) {
    modes.append(other == back_ends().back() ? " or " : ", ").append(other->mode);
  }
  throw ConfigError(std::format("--sync-mode: {:?} is no mode. Use {}.", endpoint.mode, modes));
}

std::vector<std::string> metastore_identity(const Endpoint& endpoint) {
  const ZooKeeperSettings& zookeeper = endpoint.zookeeper;
  if (finds_hiveserver2(endpoint) && !has_uris(endpoint)) {
    return {zookeeper.quorum + "/" + zookeeper.hiveserver2_namespace, endpoint.catalog_name};
  }
  return {text::join(endpoint.metastore_uris, ",") +
              (zookeeper.lists_metastores ? "/" + zookeeper.metastore_namespace : ""),
          endpoint.catalog_name};
}

std::vector<std::string> metastore_label(const Endpoint& endpoint) {
  return mode_of(endpoint) == "hms" || endpoint.jdbc_url.empty()
             ? metastore_identity(endpoint)
             : std::vector{endpoint.jdbc_url, endpoint.catalog_name};
}

constexpr BackEnd kMetastore{.tool_class = "HiveSyncTool",
                             .identity = metastore_identity,
                             .label = metastore_label,
                             .connect = connect_metastore};

}  // namespace

std::span<const BackEnd* const> back_ends() {
  static constexpr std::array kAll{&kMetastore, &glue::kBackEnd, &datahub::kBackEnd};
  return kAll;
}

const BackEnd& back_end_of(std::string_view mode) {
  const auto found = std::ranges::find(back_ends(), mode, &BackEnd::mode);
  return found == back_ends().end() ? kMetastore : **found;
}

std::string acting_user(const Endpoint& endpoint) {
  return endpoint.hadoop_user.empty() ? login_name() : endpoint.hadoop_user;
}

std::string mode_of(const Endpoint& endpoint) {
  if (std::string mode = text::lower(text::trim(endpoint.mode)); !mode.empty()) {
    return mode;
  }
  if (has_uris(endpoint)) {
    return "hms";
  }
  if (!text::trim(endpoint.jdbc_url).empty()) {
    return "jdbc";
  }
  for (const BackEnd* other : std::views::reverse(back_ends().subspan(1))) {
    if (other->has_url(endpoint)) {
      return std::string(other->mode);
    }
  }
  return "hms";
}

std::string identity_of(const Endpoint& endpoint) {
  return std::format("{}\n{}\n{}", mode_of(endpoint),
                     text::join(back_end_of(endpoint).identity(endpoint), "\n"), endpoint.jdbc_url);
}

std::string label_of(const Endpoint& endpoint) {
  std::vector<std::string> parts = back_end_of(endpoint).label(endpoint);
  const std::string address = redact(parts.front());
  parts.front() = address.substr(0, address.find_first_of(";?#"));
  std::erase(parts, "");
  return text::join(parts, " ");
}

Catalog connect(const Endpoint& endpoint) { return back_end_of(endpoint).connect(endpoint); }

}  // namespace metasync::catalog
