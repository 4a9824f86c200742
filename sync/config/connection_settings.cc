#include <algorithm>
#include <limits>

#include "job_builder.h"
#include "metasync/errors.h"
#include "metasync/system.h"
#include "metasync/text.h"
#include "targets.h"

namespace metasync::config {
namespace {

/// For a setting that says how many drafts there are, or what they are made from.
void leave_to_the_loader(JobBuilder& /*draft*/, const Value& /*value*/) {}

void apply_modes(JobBuilder& draft, const Value& value) {
  if (!std::ranges::all_of(value.list(), is_plain_word)) {
    throw ConfigError(std::format(
        "{}: a mode is one word, such as hms. Put commas between several, and give an address as "
        "`uris:` or `url:`.",
        value.origin));
  }
  draft.endpoint.mode = text::join(value.list(), ",");
}

void apply_use_jdbc(JobBuilder& draft, const Value& value) {
  if (!value.boolean() && draft.endpoint.mode.empty()) {
    draft.endpoint.mode = "hms";
  }
}

/// Under Hive's keys, zero means no limit. We always have one, so the default stays.
template <std::chrono::milliseconds catalog::Endpoint::* Timeout>
void apply_timeout(JobBuilder& draft, const Value& value) {
  if (!value.is_from_alias() || value.duration().count() > 0) {
    draft.endpoint.*Timeout = value.timeout();
  }
}

/// Hive's keys count the first attempt too.
void apply_retries(JobBuilder& draft, const Value& value) {
  const auto count = static_cast<int>(value.number(0, std::numeric_limits<int>::max()));
  draft.endpoint.retries = value.is_from_alias() ? std::max(count - 1, 0) : count;
}

/// Hive's keys describe the metastore, so they say nothing of a connection to HiveServer2.
catalog::Security& security(JobBuilder& draft, const Value& value) {
  return value.is_from_alias() ? draft.endpoint.metastore_security : draft.endpoint.security;
}

void apply_protections(JobBuilder& draft, const Value& value) {
  const auto protections = catalog::parse_protections(text::join(value.list(), ","));
  if (!protections) {
    value.reject("auth, auth-int or auth-conf, or several with commas");
  }
  security(draft, value).protections = *protections;
}

/// From Hive 4 on it may list several kinds.
void apply_hiveserver2_authentication(JobBuilder& draft, const Value& value) {
  draft.endpoint.hiveserver2_security.kerberos =
      std::ranges::contains(text::split_list(text::lower(value.text)), "kerberos");
}

/// As Hive's own client does.
void apply_auth_mode(JobBuilder& draft, const Value& value) {
  if (text::equal_ignoring_case(value.trimmed(), "jwt") && draft.endpoint.http.token.empty()) {
    draft.endpoint.http.token = process_variable("HMS_JWT");
  }
}

constexpr auto kSettings = std::to_array<Setting>({
    {.group = Group::catalog,
     .name = "metastore_uris",
     .key = "hoodie.datasource.hive_sync.metastore.uris",
     .aliases = {"metastore.thrift.uris", "hive.metastore.uris"},
     .kind = Kind::list,
     .placeholder = "URIS",
     .help = "The metastore, as thrift://host:port, https://host:port/path or "
             "zk://host:port/namespace. Several are tried in turn.",
     .apply = [](JobBuilder& d, const Value& v) { d.endpoint.metastore_uris = v.list(); }},
    {.name = "sync_mode",
     .key = "hoodie.datasource.hive_sync.mode",
     .kind = Kind::list,
     .placeholder = "MODES",
     .fallback = "the one whose URL is given, else hms",
     .help = "How to reach the catalog: hms (the metastore's Thrift interface), jdbc, hiveql, glue "
             "or datahub. With several, the table goes to each.",
     .apply = apply_modes},
    {.name = "sync_tool_classes",
     .key = "hoodie.meta.sync.client.tool.class",
     .kind = Kind::list,
     .placeholder = "CLASSES",
     .help = "The catalogs, by the names of Hudi's tools: HiveSyncTool, AwsGlueCatalogSyncTool and "
             "DataHubSyncTool.",
     .apply = leave_to_the_loader},
    {.name = "targets",
     .kind = Kind::list,
     .placeholder = "NAMES",
     .fallback = "all",
     .help = "Of several catalogs, use only these. One with no name goes by its mode.",
     .apply = leave_to_the_loader},
    {.name = "hive_conf_dir",
     .flag = "",
     .kind = Kind::text,
     .placeholder = "FOLDER",
     .fallback = "HIVE_CONF_DIR",
     .help = "The folder of the hive-site.xml that describes the connection.",
     .apply = leave_to_the_loader},
    {.name = "use_jdbc",
     .key = "hoodie.datasource.hive_sync.use_jdbc",
     .help = "False, with no mode given, is the same as the mode hms.",
     .apply = apply_use_jdbc},
    {.name = "jdbc_url",
     .key = "hoodie.datasource.hive_sync.jdbcurl",
     .kind = Kind::text,
     .placeholder = "URL",
     .help = "The server for the modes jdbc and hiveql.",
     .apply = [](JobBuilder& d, const Value& v) { d.endpoint.jdbc_url = v.trimmed(); }},
    {.name = "user",
     .key = "hoodie.datasource.hive_sync.username",
     .kind = Kind::text,
     .placeholder = "NAME",
     .help = "The user for the JDBC URL.",
     .apply = [](JobBuilder& d, const Value& v) { d.endpoint.user = v.trimmed(); }},
    {.name = "password",
     .flag = "pass",
     .key = "hoodie.datasource.hive_sync.password",
     .kind = Kind::secret,
     .help = "That user's password. Other users can see a flag, so prefer the variable.",
     .apply = [](JobBuilder& d, const Value& v) { d.endpoint.password = v.text; }},
    {.name = "kerberos",
     .aliases = {"metastore.sasl.enabled", "hive.metastore.sasl.enabled"},
     .fallback = "on if a keytab, a principal or a protection is given",
     .help = "Log in to the metastore or HiveServer2 with Kerberos.",
     .apply = [](JobBuilder& d, const Value& v) { security(d, v).kerberos = v.boolean(); }},
    {.name = "server_principal",
     .aliases = {"metastore.kerberos.principal", "hive.metastore.kerberos.principal"},
     .kind = Kind::text,
     .placeholder = "NAME",
     .fallback = "hive/_HOST in the default realm",
     .help = "The server's Kerberos principal. _HOST stands for its host.",
     .apply = [](JobBuilder& d, const Value& v) { security(d, v).server_principal = v.trimmed(); }},
    {.name = "keytab",
     .kind = Kind::text,
     .placeholder = "FILE",
     .fallback = "the ticket cache",
     .help = "The keytab to log in with, again whenever the ticket runs low.",
     .apply = [](JobBuilder& d, const Value& v) { security(d, v).keytab = v.trimmed(); }},
    {.name = "principal",
     .kind = Kind::text,
     .placeholder = "NAME",
     .fallback = "the keytab's first, or the ticket cache's",
     .help = "Our own Kerberos principal. _HOST stands for this machine.",
     .apply = [](JobBuilder& d, const Value& v) { security(d, v).principal = v.trimmed(); }},
    {.name = "sasl_qop",
     .aliases = {"hadoop.rpc.protection"},
     .kind = Kind::list,
     .placeholder = "LEVELS",
     .fallback = "all three",
     .help = "The protections to accept: auth, auth-int (signed calls), auth-conf (encrypted). The "
             "strongest that the server offers is used.",
     .apply = apply_protections},
    {.name = "ssl",
     .aliases = {"metastore.use.SSL", "hive.metastore.use.SSL"},
     .fallback = "on if a trust store or key store is given",
     .help = "Connect to the metastore, HiveServer2 or MySQL over TLS, and check its certificate "
             "and host "
             "name.",
     .apply = [](JobBuilder& d, const Value& v) { security(d, v).tls = v.boolean(); }},
    {.name = "ssl_trust_store",
     .aliases = {"metastore.truststore.path", "hive.metastore.truststore.path"},
     .kind = Kind::text,
     .placeholder = "FILE",
     .fallback = "the system's",
     .help = "The certificates to trust, as JKS, PKCS #12 or PEM.",
     .apply = [](JobBuilder& d, const Value& v) { security(d, v).trust_store = v.trimmed(); }},
    {.name = "trust_store_password",
     .aliases = {"metastore.truststore.password", "hive.metastore.truststore.password"},
     .kind = Kind::secret,
     .help = "The trust store's password. Other users can see a flag, so prefer the variable.",
     .apply = [](JobBuilder& d, const Value& v) { security(d, v).trust_store_password = v.text; }},
    {.name = "ssl_key_store",
     .kind = Kind::text,
     .placeholder = "FILE",
     .help = "Our certificate and its key, for a server that asks for one.",
     .apply = [](JobBuilder& d, const Value& v) { security(d, v).key_store = v.trimmed(); }},
    {.name = "key_store_password",
     .kind = Kind::secret,
     .help = "The key store's password. Other users can see a flag, so prefer the variable.",
     .apply = [](JobBuilder& d, const Value& v) { security(d, v).key_store_password = v.text; }},
    {.name = "hiveserver2_authentication",
     .flag = "",
     .aliases = {"hive.server2.authentication"},
     .kind = Kind::text,
     .placeholder = "KIND",
     .help = "KERBEROS has HiveServer2 get a Kerberos login, unless a password is given or the URL "
             "says otherwise.",
     .apply = apply_hiveserver2_authentication},
    {.name = "hiveserver2_principal",
     .flag = "",
     .aliases = {"hive.server2.authentication.kerberos.principal"},
     .kind = Kind::text,
     .placeholder = "NAME",
     .help = "HiveServer2's Kerberos principal, unless --server-principal or the URL gives it.",
     .apply =
         [](JobBuilder& d, const Value& v) {
           d.endpoint.hiveserver2_security.server_principal = v.trimmed();
         }},
    {.name = "hiveserver2_ssl",
     .flag = "",
     .aliases = {"hive.server2.use.SSL"},
     .help = "HiveServer2 uses TLS, unless --ssl or the URL says otherwise.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.endpoint.hiveserver2_security.tls = v.boolean(); }},
    {.name = "connect_timeout",
     .aliases = {"metastore.client.connection.timeout", "hive.metastore.client.connection.timeout"},
     .kind = Kind::duration,
     .fallback = "10s",
     .help = "How long to wait for a connection.",
     .apply = apply_timeout<&catalog::Endpoint::connect_timeout>},
    {.name = "call_timeout",
     .aliases = {"metastore.client.socket.timeout", "hive.metastore.client.socket.timeout"},
     .kind = Kind::duration,
     .fallback = "120s",
     .help = "How long to wait for the answer to a call.",
     .apply = apply_timeout<&catalog::Endpoint::call_timeout>},
    {.name = "retries",
     .aliases = {"metastore.connect.retries", "hive.metastore.connect.retries"},
     .kind = Kind::number,
     .fallback = "3",
     .help = "Further rounds over the URIs after a failed one.",
     .apply = apply_retries},
    {.name = "retry_pause",
     .aliases = {"metastore.client.connect.retry.delay",
                 "hive.metastore.client.connect.retry.delay"},
     .kind = Kind::duration,
     .fallback = "200ms",
     .help = "The pause before the first retry. It doubles each time.",
     .apply = [](JobBuilder& d, const Value& v) { d.endpoint.first_pause = v.duration(); }},
    {.name = "catalog_name",
     .aliases = {"metastore.catalog.default", "hive.metastore.catalog.default"},
     .kind = Kind::text,
     .placeholder = "NAME",
     .fallback = "hive",
     .help = "Which of the metastore's catalogs to use, from Hive 3 on.",
     .apply = [](JobBuilder& d, const Value& v) { d.endpoint.catalog_name = v.trimmed(); }},
    {.name = "thrift_framed",
     .aliases = {"metastore.thrift.framed.transport.enabled",
                 "hive.metastore.thrift.framed.transport.enabled"},
     .help = "The metastore uses Thrift's framed transport.",
     .apply = [](JobBuilder& d, const Value& v) { d.endpoint.framed = v.boolean(); }},
    {.name = "thrift_compact",
     .aliases = {"metastore.thrift.compact.protocol.enabled",
                 "hive.metastore.thrift.compact.protocol.enabled"},
     .help = "The metastore uses Thrift's compact protocol.",
     .apply = [](JobBuilder& d, const Value& v) { d.endpoint.compact = v.boolean(); }},
    {.name = "metastore_transport",
     .flag = "",
     .aliases = {"metastore.client.thrift.transport.mode",
                 "hive.metastore.client.thrift.transport.mode"},
     .kind = Kind::text,
     .placeholder = "MODE",
     .fallback = "as the URI says",
     .help =
         "binary or http: the transport of a metastore that is named as thrift:// or in ZooKeeper.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.endpoint.http.is_on = v.choice({"binary", "http"}) == 1; }},
    {.name = "metastore_http_path",
     .flag = "",
     .aliases = {"metastore.client.thrift.http.path", "hive.metastore.client.thrift.http.path"},
     .kind = Kind::text,
     .placeholder = "PATH",
     .fallback = "metastore",
     .help = "The path of the metastore's HTTP transport, unless the URI has one.",
     .apply = [](JobBuilder& d, const Value& v) { d.endpoint.http.path = v.trimmed(); }},
    {.name = "metastore_auth_mode",
     .flag = "",
     .aliases = {"metastore.client.auth.mode", "hive.metastore.client.auth.mode"},
     .kind = Kind::text,
     .placeholder = "KIND",
     .help = "JWT has the token taken from HMS_JWT, unless one is given.",
     .apply = apply_auth_mode},
    {.name = "metastore_token",
     .kind = Kind::secret,
     .help = "The bearer token for the metastore's HTTP transport. Other users can see a flag, so "
             "prefer the variable.",
     .apply = [](JobBuilder& d, const Value& v) { d.endpoint.http.token = v.text; }},
    {.name = "metastore_token_file",
     .kind = Kind::text,
     .placeholder = "FILE",
     .help = "A file with that token, which is read for each call.",
     .apply = [](JobBuilder& d, const Value& v) { d.endpoint.http.token_file = v.trimmed(); }},
    {.name = "metastore_discovery",
     .flag = "",
     .aliases = {"metastore.service.discovery.mode", "hive.metastore.service.discovery.mode"},
     .kind = Kind::text,
     .placeholder = "MODE",
     .help = "zookeeper says that the metastore URIs name ZooKeeper's servers.",
     .apply =
         [](JobBuilder& d, const Value& v) {
           d.endpoint.zookeeper.lists_metastores = !v.empty() && v.choice({"zookeeper"}) == 0;
         }},
    {.name = "metastore_namespace",
     .flag = "",
     .aliases = {"metastore.zookeeper.namespace", "hive.zookeeper.namespace"},
     .kind = Kind::text,
     .placeholder = "NAME",
     .fallback = "hive_metastore",
     .help = "The node in ZooKeeper below which metastores register.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.endpoint.zookeeper.metastore_namespace = v.trimmed(); }},
    {.name = "hiveserver2_discovery",
     .flag = "",
     .aliases = {"hive.server2.support.dynamic.service.discovery"},
     .help = "In the mode jdbc with no JDBC URL, find HiveServer2 through ZooKeeper.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.endpoint.zookeeper.lists_hiveserver2 = v.boolean(); }},
    {.name = "hiveserver2_namespace",
     .flag = "",
     .aliases = {"hive.server2.zookeeper.namespace"},
     .kind = Kind::text,
     .placeholder = "NAME",
     .fallback = "hiveserver2",
     .help = "The node in ZooKeeper below which HiveServer2 registers, unless the URL gives it.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.endpoint.zookeeper.hiveserver2_namespace = v.trimmed(); }},
    {.name = "zookeeper_quorum",
     .flag = "",
     .aliases = {"hive.zookeeper.quorum"},
     .kind = Kind::list,
     .placeholder = "HOSTS",
     .help = "The servers of the ZooKeeper that lists HiveServer2.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.endpoint.zookeeper.quorum = text::join(v.list(), ","); }},
    {.name = "zookeeper_port",
     .flag = "",
     .aliases = {"metastore.zookeeper.client.port", "hive.zookeeper.client.port"},
     .kind = Kind::number,
     .fallback = "2181",
     .help = "The port of a ZooKeeper server that is named without one.",
     .apply =
         [](JobBuilder& d, const Value& v) {
           d.endpoint.zookeeper.port = static_cast<int>(v.number(1, 65535));
         }},
    {.name = "bypass_notification_log",
     .help = "When writing straight to the metastore's database, add no events to its notification "
             "log. "
             "The log's readers miss the change.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.endpoint.bypass_notification_log = v.boolean(); }},
    {.name = "allow_incompatible_types",
     .help = "When writing straight to the database, skip the metastore's comparison of column "
             "types by position.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.endpoint.allow_incompatible_types = v.boolean(); }},
    {.name = "use_spark_catalog",
     .key = "hoodie.datasource.hive_sync.use_spark_catalog",
     .help = "There is no Spark session; the catalog is reached directly."},
});

}  // namespace

std::span<const Setting> connection_settings() { return kSettings; }

}  // namespace metasync::config
