#include <format>
#include <functional>

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include "core/notifications.h"
#include "hiveql/replies.h"
#include "hiveql/url.h"
#include "hms/servers.h"
#include "metasync/errors.h"
#include "metasync/text.h"
#include "opaque_types.h"
#include "security/jks.h"
#include "sql/mysql/url.h"
#include "sql/postgres/url.h"
#include "targets.h"

namespace metasync::fuzz {
namespace {

using apache::thrift::protocol::TBinaryProtocol;
using apache::thrift::transport::TMemoryBuffer;

bool is_accepted(const std::function<void()>& parse) {
  try {
    parse();
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool try_urls(const std::string& input) {
  const catalog::Endpoint endpoint{.metastore_uris = {input}, .jdbc_url = input};
  return is_accepted([&] { std::ignore = catalog::hiveql::parse_url(endpoint); }) ||
         is_accepted([&] { std::ignore = catalog::postgres::connection_options(endpoint); }) ||
         is_accepted([&] { std::ignore = catalog::mysql::connection_options(endpoint); }) ||
         is_accepted([&] { std::ignore = catalog::hiveql::registered_url({}, input); }) ||
         (!text::split_list(input).empty() &&
          is_accepted([&] { std::ignore = catalog::hms::Servers::of(endpoint); }));
}

bool try_replies(const std::string& input) {
  using namespace catalog::hiveql;
  const catalog::Table table{.columns = {{"id", "int"}}, .partition_keys = {{"day", "int"}}};
  return is_accepted([&] { std::ignore = read_table(input); }) ||
         is_accepted([&] { std::ignore = read_partition(table, input); }) ||
         is_accepted([&] { std::ignore = read_databases(input); }) ||
         is_accepted([&] { std::ignore = read_planned_partitions(table, input); });
}

std::string copy_struct(std::string bytes) {
  const auto size = static_cast<std::uint32_t>(bytes.size());
  TBinaryProtocol in(
      std::make_shared<TMemoryBuffer>(reinterpret_cast<std::uint8_t*>(bytes.data()), size));
  // A connection has limits too. Without them, most of the time goes on allocating.
  in.setStringSizeLimit(static_cast<std::int32_t>(size));
  in.setContainerSizeLimit(static_cast<std::int32_t>(size));
  const auto copy = std::make_shared<TMemoryBuffer>();
  TBinaryProtocol out(copy);
  wire::Opaque value;
  value.read(&in);
  value.write(&out);
  return copy->getBufferAsString();
}

void try_struct(const std::string& input) {
  std::string copy;
  try {
    copy = copy_struct(input);
  } catch (const apache::thrift::TException&) {
    return;
  }
  require(copy_struct(copy) == copy);
}

void try_java_store(const std::string& input) {
  for (const bool with_key : {false, true}) {
    try {
      if (catalog::security::is_jks(input)) {
        std::ignore = catalog::security::parse_jks(input, "", with_key);
      }
    } catch (const catalog::security::BadStore&) {
      continue;
    }
  }
}

void try_events(const std::string& input) {
  for (const std::string_view format : {catalog::kPlainMessages, catalog::kGzipMessages}) {
    require(catalog::decode_message(format, catalog::encode_message(format, input)) == input);
    for (const char* type : {"ALTER_TABLE", "ALTER_PARTITION"}) {
      std::vector<catalog::Notification> told;
      catalog::append_notifications({.type = type, .format = std::string(format), .message = input},
                                    "hive", told);
      require(!told.empty());
    }
  }
}

bool run(std::string_view bytes) {
  const std::string input(bytes);
  try_struct(input);
  try_java_store(input);
  try_events(input);
  const bool is_url = try_urls(input);
  return try_replies(input) || is_url;
}

std::vector<std::string> seeds() {
  using namespace std::string_literals;
  constexpr std::string_view kStorage =
      R"("sd": {"cols": [{"name": "id", "type": "int", "comment": null}], "location": "file:/t",
      "inputFormat": "I", "outputFormat": "O",
      "serdeInfo": {"serializationLib": "S", "parameters": {"path": "/t"}}})";
  return {
      "jdbc:hive2://[::1]:10001/db;transportMode=http;httpPath=p;http.header.A=b;user=u?a=b#c=d",
      "jdbc:postgresql://a:1,b/metastore?user=u&ssl=true&currentSchema=s%20t",
      "postgresql://u:p@a:5432/metastore?sslmode=require", "thrift://a:9083, b",
      std::format(R"({{"tableInfo": {{{}, "dbName": "d", "tableName": "t", "owner": null,
        "tableType": "EXTERNAL_TABLE", "parameters": {{"a": "b"}},
        "partitionKeys": [{{"name": "day", "type": "int"}}]}}}})",
                  kStorage),
      std::format(R"({{"partitionInfo": {{{}, "values": ["03"]}}}})", kStorage),
      R"({"databases": ["default"]})",
      R"({"STAGE PLANS": {"Stage-0": {"Fetch Operator": {"Partition Description:": [{"Partition": {
        "partition values:": {"day": "3"}, "properties:": {"location": "file:/t/3", "columns": "id",
        "columns.types": "int", "file.inputformat": "I", "file.outputformat": "O",
        "serialization.lib": "S"}}}]}}}})",
      "jdbc:mariadb://u:p@a:1,b/hive?sslMode=verify-ca&trustStore=file:/t", "zk://a:1,b/hms",
      "hive.server2.thrift.bind.host=h;hive.server2.thrift.port=1;hive.server2.use.SSL=true",
      R"({"db": "d", "table": "t", "keyValues": {"day": "1"},
          "partitionObjAfterJson": "{\"1\": {\"lst\": [\"str\", 1, \"2\"]}}"})",
      "jdbc:hive2://h/;principal=hive/_HOST@R;saslQop=auth-conf;ssl=true;sslTrustStore=t.jks",
      // A Java key store with a key, then a certificate.
      "\xFE\xED\xFE\xED\0\0\0\2\0\0\0\2\0\0\0\1\0\1k12345678\0\0\0\2\x30\0\0\0\0\0"
      "\0\0\0\2\0\1t12345678\0\5X.509\0\0\0\2\x30\0-a-digest-of-twenty-"s,
      // A map of text to a list of integers, then a struct with a boolean.
      "\x0D\0\1\x0B\x0F\0\0\0\1\0\0\0\1k\x08\0\0\0\1\0\0\0\7\x0C\0\2\x02\0\1\1\0\0"s};
}

}  // namespace

const Target kServerText{"server_text", run, seeds};

}  // namespace metasync::fuzz
