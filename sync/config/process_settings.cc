#include <format>

#include "job_builder.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::config {
namespace {

void apply_cron(JobBuilder& draft, const Value& value) {
  draft.schedule.cron = Cron::parse(value.text);
  if (!draft.schedule.cron) {
    value.reject(R"(a schedule of five fields that names a real day, such as "*/5 * * * *")");
  }
}

void apply_catalog_pattern(JobBuilder& draft, const Value& value) {
  if (value.text.contains('/') || value.text.contains(':')) {
    value.reject(R"(a pattern of names, such as sales, "sales.trips_*" or "*")");
  }
  draft.discovery.from_catalog = true;
  draft.discovery.entry_patterns = value.list();
}

void apply_webhook(JobBuilder& draft, const Value& value) {
  const std::string url = value.trimmed();
  if (const std::string lower = text::lower(url);
      !lower.starts_with("http://") && !lower.starts_with("https://")) {
    throw ConfigError(
        std::format("{} takes a URL that starts with http:// or https://.", value.origin));
  }
  draft.process.service.webhook_url = url;
}

void apply_shard(JobBuilder& draft, const Value& value) {
  const std::vector<std::string_view> parts = text::split(value.text, '/');
  const std::int64_t index = text::to_integer(text::trim(parts.front())).value_or(-1);
  const std::int64_t count = text::to_integer(text::trim(parts.back())).value_or(0);
  if (parts.size() != 2 || index < 0 || index >= count) {
    value.reject("a share I/N with I from 0 to N - 1, such as 0/4");
  }
  draft.process.shard = {static_cast<std::size_t>(index), static_cast<std::size_t>(count)};
}

void apply_listen(JobBuilder& draft, const Value& value) {
  const std::string address = value.trimmed();
  const std::size_t colon = address.rfind(':');
  const std::int64_t port = text::to_integer(address.substr(colon + 1)).value_or(-1);
  std::string host = colon == std::string::npos ? "" : text::lower(address.substr(0, colon));
  const bool in_brackets = host.starts_with('[') && host.ends_with(']');
  if (port < 0 || port > 65535 || host.contains('/') || (host.contains(':') && !in_brackets)) {
    throw ConfigError(
        std::format("{} takes HOST:PORT, such as 127.0.0.1:8080 or [::1]:8080.", value.origin));
  }
  host = in_brackets ? host.substr(1, host.size() - 2) : host;
  draft.process.service.http.listen = {host.empty() ? Listen().host : host, static_cast<int>(port)};
}

void apply_log_level(JobBuilder& draft, const Value& value) {
  draft.process.log_level =
      text::equal_ignoring_case(value.trimmed(), "warn")
          ? LogLevel::warning
          : static_cast<LogLevel>(value.choice({"debug", "info", "warning", "error"}));
}

constexpr auto kSettings = std::to_array<Setting>({
    {.group = Group::discovery,
     .name = "root",
     .kind = Kind::text,
     .placeholder = "PATH",
     .help = "A folder to find tables under. Their database and table names may be templates, such "
             "as {parent}.",
     .apply = [](JobBuilder& d, const Value& v) { d.discovery.root = v.trimmed(); }},
    {.name = "from_catalog",
     .help = "Take the tables that the catalog has, and create no entry. --database narrows "
             "them.",
     .apply = [](JobBuilder& d, const Value& v) { d.discovery.from_catalog = v.boolean(); }},
    {.name = "catalog_pattern",
     .flag = "",
     .kind = Kind::list,
     .placeholder = "PATTERNS",
     .help =
         "The same, for the databases or the database.table names that match. Under `discover:` "
         "it is called catalog.",
     .apply = apply_catalog_pattern},
    {.name = "include",
     .kind = Kind::list,
     .placeholder = "PATTERNS",
     .fallback = "all",
     .help = "Take only the tables whose path below the root, or name in the catalog, matches one "
             "of these.",
     .apply = [](JobBuilder& d, const Value& v) { d.discovery.include = v.list(); }},
    {.name = "exclude",
     .kind = Kind::list,
     .placeholder = "PATTERNS",
     .help = "Leave out the folders whose path below the root, and the entries whose name, matches "
             "one of these.",
     .apply = [](JobBuilder& d, const Value& v) { d.discovery.exclude = v.list(); }},
    {.name = "max_depth",
     .kind = Kind::number,
     .fallback = "6",
     .help = "How many folders below the root a table may be.",
     .apply = [](JobBuilder& d, const Value& v) { d.discovery.max_depth = v.number(0, 32); }},
    {.group = Group::schedule,
     .name = "interval",
     .kind = Kind::duration,
     .fallback = "30s",
     .help = "The time between two polls of a table's timeline.",
     .apply = [](JobBuilder& d, const Value& v) { d.schedule.interval = v.timeout(); }},
    {.name = "cron",
     .kind = Kind::text,
     .placeholder = "SCHEDULE",
     .help = "A crontab schedule in local time, in place of the interval.",
     .apply = apply_cron},
    {.name = "jitter",
     .kind = Kind::duration,
     .fallback = "a tenth of the interval",
     .help = "The most by which a poll is delayed at random.",
     .apply = [](JobBuilder& d, const Value& v) { d.schedule.jitter = v.duration(); }},
    {.group = Group::policy,
     .name = "verify_interval",
     .kind = Kind::duration,
     .fallback = "24h",
     .help = "The time between two full comparisons of a table. 0 is never.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.verify_interval = v.duration(); }},
    {.name = "repair",
     .fallback = "true",
     .help = "Mend the drift that a full comparison finds, rather than only report it.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.repair = v.boolean(); }},
    {.group = Group::schedule,
     .name = "ddl_grace",
     .kind = Kind::duration,
     .fallback = "10s",
     .help = "How long a writer is given to update the catalog itself, after its DDL and while its "
             "own sync is on.",
     .apply = [](JobBuilder& d, const Value& v) { d.schedule.ddl_grace = v.duration(); }},
    {.name = "watch",
     .fallback = "true",
     .help = "Watch local timelines with inotify.",
     .apply = [](JobBuilder& d, const Value& v) { d.schedule.watch = v.boolean(); }},
    {.group = Group::process,
     .name = "parallel",
     .kind = Kind::number,
     .fallback = "4",
     .help = "The most tables worked on at once, and the most connections to a catalog. A lone "
             "table spreads large Thrift batches over them.",
     .apply = [](JobBuilder& d, const Value& v) { d.process.parallel = v.number(1, 256); }},
    {.name = "shard",
     .kind = Kind::text,
     .placeholder = "I/N",
     .help = "Take only share I of N of the tables. I counts from 0.",
     .apply = apply_shard},
    {.group = Group::service,
     .name = "listen",
     .kind = Kind::text,
     .placeholder = "HOST:PORT",
     .fallback = "127.0.0.1:8080",
     .help = "Where to answer HTTP. Port 0 is any that is free.",
     .apply = apply_listen},
    {.name = "token",
     .aliases = {"hoodie.write.commit.callback.http.api.key"},
     .kind = Kind::secret,
     .help = "What a caller must send as HUDI-CALLBACK-KEY or as a bearer token. Prefer the "
             "variable or a file.",
     .apply = [](JobBuilder& d, const Value& v) { d.process.service.http.token = v.trimmed(); }},
    {.name = "token_file",
     .kind = Kind::text,
     .placeholder = "FILE",
     .help = "A file that holds the token.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.process.service.http.token_file = v.trimmed(); }},
    {.name = "allowed_hosts",
     .kind = Kind::list,
     .help = "Further host names that requests may use, as behind a proxy.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.process.service.http.allowed_hosts = v.list(); }},
    {.name = "allow_anonymous",
     .help = "Listen beyond loopback with no token.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.process.service.http.allow_anonymous = v.boolean(); }},
    {.name = "tls_cert",
     .kind = Kind::text,
     .placeholder = "FILE",
     .help = "A PEM certificate chain, to answer HTTPS instead.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.process.service.http.certificate_file = v.trimmed(); }},
    {.name = "tls_key",
     .kind = Kind::text,
     .placeholder = "FILE",
     .fallback = "the certificate's file",
     .help = "Its private key, unencrypted.",
     .apply = [](JobBuilder& d, const Value& v) { d.process.service.http.key_file = v.trimmed(); }},
    {.name = "max_body_mib",
     .kind = Kind::number,
     .fallback = "16",
     .help = "The largest request, in MiB.",
     .apply =
         [](JobBuilder& d, const Value& v) {
           d.process.service.http.max_body_bytes = v.number(1, 1024) << 20U;
         }},
    {.name = "max_request_rate",
     .kind = Kind::number,
     .fallback = "500",
     .help = "The most requests a second.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.process.service.http.max_rate = v.number(1, 1'000'000); }},
    {.name = "kafka_brokers",
     .aliases = {"hoodie.write.commit.callback.kafka.bootstrap.servers"},
     .kind = Kind::list,
     .help = "Read Hudi's commit events from these brokers, each as host:port.",
     .apply = [](JobBuilder& d, const Value& v) { d.process.service.kafka.brokers = v.list(); }},
    {.name = "kafka_topic",
     .aliases = {"hoodie.write.commit.callback.kafka.topic"},
     .kind = Kind::list,
     .help = "The topics that the events are on.",
     .apply = [](JobBuilder& d, const Value& v) { d.process.service.kafka.topics = v.list(); }},
    {.name = "kafka_group",
     .kind = Kind::text,
     .placeholder = "NAME",
     .fallback = "metasync",
     .help = "The consumer group.",
     .apply = [](JobBuilder& d, const Value& v) { d.process.service.kafka.group = v.trimmed(); }},
    {.name = "kafka_properties",
     .kind = Kind::properties,
     .help = "librdkafka's settings, such as security.protocol, one per line.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.process.service.kafka.properties = v.properties(); }},
    {.name = "webhook_url",
     .kind = Kind::secret,
     .placeholder = "URL",
     .help = "Where to post when a table fails, recovers or changes its schema.",
     .apply = apply_webhook},
    {.name = "discover_interval",
     .kind = Kind::duration,
     .fallback = "1m",
     .help = "The time between two searches for tables, and for entries that have gone.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.process.service.discover_interval = v.timeout(); }},
    {.name = "drain_timeout",
     .kind = Kind::duration,
     .fallback = "25s",
     .help = "How long the work in hand may take after SIGTERM.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.process.service.drain_timeout = v.duration(); }},
    {.group = Group::program,
     .name = "log_level",
     .kind = Kind::text,
     .placeholder = "LEVEL",
     .fallback = "info",
     .help = "The least that is logged: debug, info, warning or error.",
     .apply = apply_log_level},
    {.name = "audit_log",
     .kind = Kind::text,
     .placeholder = "FILE",
     .help = "Append a line of JSON to this file for each change to the catalog.",
     .apply = [](JobBuilder& d, const Value& v) { d.process.audit_log = v.trimmed(); }},
    {.name = "log_format",
     .kind = Kind::text,
     .placeholder = "FORMAT",
     .fallback = "text",
     .help = "text, or json for one object a line.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.process.json_log = v.choice({"text", "json"}) == 1; }},
});

}  // namespace

std::span<const Setting> process_settings() { return kSettings; }

}  // namespace metasync::config
