#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "metasync/catalog/operations.h"
#include "metasync/catalog/security.h"
#include "metasync/catalog/services.h"

namespace metasync::catalog {

/// The servers that register in ZooKeeper.
struct ZooKeeperSettings {
  bool lists_metastores = false;  // Endpoint::metastore_uris are then ZooKeeper's servers.
  std::string metastore_namespace = "hive_metastore";
  bool lists_hiveserver2 = false;  // At `quorum`. It counts only if there is no JDBC URL.
  std::string hiveserver2_namespace = "hiveserver2";
  std::string quorum;  // With commas.
  int port = 2181;     // Of a server that is named without one.
};

/// The metastore's HTTP transport, which it has from Hive 4 on.
struct MetastoreHttp {
  bool is_on = false;
  std::string path = "metastore";
  std::string token;       // A bearer token.
  std::string token_file;  // Read for each call, since tokens expire.
};

/// How to reach a catalog, as the user gave it. Empty means not given.
struct Endpoint {
  std::string mode;  // hms, jdbc, hiveql, ... in any letter case.
  std::vector<std::string> metastore_uris;
  std::string jdbc_url;
  std::string user;  // This and `password` go with `jdbc_url`.
  std::string password;
  /// Who we are to an unsecured metastore, and the owner of new tables.
  std::string hadoop_user;

  std::chrono::milliseconds connect_timeout = std::chrono::seconds(10);
  std::chrono::milliseconds call_timeout = std::chrono::seconds(120);
  /// Further rounds over the URIs after a failed one. The pause before each doubles.
  int retries = 3;
  std::chrono::milliseconds first_pause = std::chrono::milliseconds(200);

  /// One of the catalogs that a metastore has from Hive 3 on. Empty means its default, "hive".
  std::string catalog_name;
  /// As the server's hive.metastore.thrift.framed.transport.enabled.
  bool framed = false;
  /// As the server's hive.metastore.thrift.compact.protocol.enabled.
  bool compact = false;
  /// Thrift: the most connections that one large batch of partitions is spread over.
  std::size_t load_connections = 4;

  MetastoreHttp http;
  ZooKeeperSettings zookeeper;

  /// Straight to the database: write no events to the metastore's notification log.
  bool bypass_notification_log = false;
  /// Likewise: as a server with hive.metastore.disallow.incompatible.col.type.changes off.
  bool allow_incompatible_types = false;

  /// For whichever of the metastore and HiveServer2 is used. It beats a JDBC URL's parameters.
  Security security;
  /// What Hive's own keys say of each. They count last, and only for that server.
  Security metastore_security;
  Security hiveserver2_security;

  /// Where either has no URL of its own, an HTTP URL in `jdbc_url` stands in.
  GlueSettings glue;
  DataHubSettings datahub;
};

/// `hadoop_user`, else the user that this process runs as.
[[nodiscard]] std::string acting_user(const Endpoint& endpoint);

/// The mode in lower case or, if none is given, the one that the URLs imply.
[[nodiscard]] std::string mode_of(const Endpoint& endpoint);

/// The back end that `endpoint` asks for. It connects on first use.
/// Throws ConfigError for a mode or URL that is malformed or unsupported, and for a keytab or a
/// store of certificates that can't be read.
[[nodiscard]] std::unique_ptr<MetaSyncOperations> connect(const Endpoint& endpoint);

}  // namespace metasync::catalog
