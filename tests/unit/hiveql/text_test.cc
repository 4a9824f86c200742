// Quoting, URLs and the server's replies.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hiveql/quoting.h"
#include "hiveql/replies.h"
#include "hiveql/url.h"
#include "metasync/errors.h"

namespace metasync::catalog::hiveql {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;
using testing::ThrowsMessage;
using Cases = std::vector<std::pair<std::string, std::string>>;

TEST(Quoting, EscapesALiteral) {
  const Cases cases = {{"", "''"},
                       {R"(o'k "a" `b` 5% a_b)", R"('o\047k "a" `b` 5% a_b')"},
                       {R"(\n\)", R"('\134n\134')"},
                       {"a\n\r\t\0011\x7F", R"('a\012\015\011\0011\177')"},
                       {"a;b --- c", R"('a\073b -\055- c')"},
                       {"${x} {y}", R"('$\173x} {y}')"},
                       {"é北🚕", R"('\u00E9\u5317\uD83D\uDE95')"}};
  for (const auto& [text, want] : cases) {
    EXPECT_EQ(literal(text), want);
  }
}

TEST(Quoting, GivesARawLiteralOnlyIfNothingNeedsAnEscape) {
  EXPECT_EQ(raw_literal("北京 03"), "'北京 03'");
  EXPECT_EQ(raw_literal("o'k"), R"("o'k")");
  for (const char* text : {R"(o'k")", R"(a\b)", "a\nb"}) {
    EXPECT_EQ(raw_literal(text), std::nullopt) << text;
  }
}

TEST(Quoting, QuotesNamesAndTheFieldsOfAType) {
  EXPECT_EQ(identifier(TableName{"db", "a`b"}), "`db`.`a``b`");
  EXPECT_EQ(type_of({"c", "array<struct<From:map<string,decimal(9,2)>,a b:int>>"}),
            "array<struct<`From`:map<string,decimal(9,2)>,`a b`:int>>");
  EXPECT_THAT([] { std::ignore = type_of({"c", "int) LOCATION '/'"}); },
              ThrowsMessage<CatalogRefusal>(HasSubstr("Column \"c\"")));
}

TEST(Quoting, KnowsWhatBeelineMisreads) {
  EXPECT_TRUE(suits_beeline("ALTER TABLE `a``b`\n  SET ('`\"'=\"o'k\", '\\047'='北')"));
  for (const char* text : {"`a;b`", "'a;b'", "`a--b`", "`o'k`", "`a\"`", "`a\nb`", "`a\\`"}) {
    EXPECT_FALSE(suits_beeline(text)) << text;
  }
}

Url first_url(const Endpoint& endpoint) {
  return std::get<std::vector<Url>>(parse_url(endpoint)).front();
}

TEST(Url, HasDefaults) {
  const Url url = first_url({.jdbc_url = " JDBC:HIVE2://server.invalid "});
  EXPECT_EQ(url.text(), "jdbc:hive2://server.invalid:10000");
  EXPECT_TRUE(url.sasl);
  EXPECT_FALSE(url.http);
  EXPECT_EQ(url.user + "/" + url.password, "hive/hive");
}

TEST(Url, ReadsEveryPart) {
  const Url url = first_url(
      {.jdbc_url = "jdbc:hive2://[::1]:8/sales; TransportMode=HTTP;httpPath=gate/way;auth=noSasl;"
                   "user=etl;password=a=b/c;ssl=false;fetchSize=9;http.header.X-Team=fares;"
                   "hive.server2.proxy.user=ann;?tez.queue.name=q;a=b#variable=1"});
  EXPECT_EQ(url.text(), "jdbc:hive2://[::1]:8");
  EXPECT_TRUE(url.http);
  EXPECT_FALSE(url.sasl);
  EXPECT_EQ(url.http_path, "/gate/way");
  EXPECT_EQ(url.user + " " + url.password, "etl a=b/c");
  EXPECT_THAT(url.http_headers, ElementsAre(Pair("X-Team", "fares")));
  EXPECT_THAT(url.session_settings,
              ElementsAre(Pair("hive.server2.proxy.user", "ann"), Pair("set:hiveconf:a", "b"),
                          Pair("set:hiveconf:tez.queue.name", "q")));
}

TEST(Url, TakesTheOldSpellingOfHttpAndPrefersFlags) {
  const Url url =
      first_url({.jdbc_url = "jdbc:hive2://server.invalid;user=a;password=b?hive.server2."
                             "transport.mode=http;hive.server2.thrift.http.path=/p",
                 .user = "flag"});
  EXPECT_EQ(url.text() + url.http_path, "jdbc:hive2://server.invalid:10001/p");
  EXPECT_THAT(url.session_settings, IsEmpty());
  EXPECT_EQ(url.user + " " + url.password, "flag b");
}

TEST(Url, ReadsTheDriversSecurityParameters) {
  const Security got =
      first_url({.jdbc_url = "jdbc:hive2://a/;Principal=hive/_HOST@R;saslQop=AUTH-CONF;ssl=TRUE;"
                             "sslTrustStore=/t.jks;trustStorePassword=a=b;twoWay=true;"
                             "sslKeyStore=/k.jks;keyStorePassword=c"})
          .security;
  EXPECT_EQ(got.server_principal, "hive/_HOST@R");
  EXPECT_THAT(got.protections, ElementsAre(Protection::privacy));
  EXPECT_EQ(got.trust_store + " " + got.trust_store_password, "/t.jks a=b");
  EXPECT_EQ(got.key_store + " " + got.key_store_password, "/k.jks c");
}

TEST(Url, PutsFlagsBeforeItselfAndHivesKeysAfter) {
  const Security site{.kerberos = true, .server_principal = "site", .tls = true};
  struct Case {
    std::string parameters;
    Endpoint endpoint;
    std::string want;
  };
  const std::vector<Case> cases = {
      {"", {}, "none"},
      {";auth=KERBEROS", {}, "hive/_HOST"},
      {";principal=url;auth=none", {}, "url"},
      {";auth=noSasl;principal=url", {}, "none"},
      {";sslTrustStore=/t;saslQop=auth", {}, "none"},
      {";principal=url", {.security = {.server_principal = "flag"}}, "flag"},
      {";principal=url;ssl=true", {.security = {.kerberos = false, .tls = false}}, "none"},
      {";ssl=false", {.security = {.principal = "etl", .trust_store = "/t"}}, "hive/_HOST TLS"},
      {"", {.metastore_security = site}, "none"},
      {"", {.hiveserver2_security = site}, "site TLS"},
      {";principal=url;ssl=false", {.hiveserver2_security = site}, "url"},
      {";password=p", {.hiveserver2_security = site}, "none TLS"},
      {"", {.hiveserver2_security = {.server_principal = "site"}}, "none"},
  };
  for (Case c : cases) {
    c.endpoint.jdbc_url = "jdbc:hive2://a/" + c.parameters;
    const Security got = first_url(c.endpoint).security;
    EXPECT_EQ((*got.kerberos ? got.server_principal : "none") + (*got.tls ? " TLS" : ""), c.want)
        << c.parameters;
  }
}

TEST(Url, NamesANodeInZooKeeper) {
  const auto node = std::get<ZooKeeperNode>(parse_url(
      {.jdbc_url = "jdbc:hive2://a,b:7/db;serviceDiscoveryMode=ZooKeeper;zooKeeperNamespace=hs"}));
  EXPECT_EQ(node.text() + node.path, "ZooKeeper at a:2181,b:7/hs");
}

TEST(Url, TakesWhatAServerPublishedButNothingWeaker) {
  const std::string server = "hive.server2.thrift.bind.host=h;hive.server2.thrift.port=1;";
  const std::string secured =
      "hive.server2.use.SSL=true;hive.server2.authentication=KERBEROS;"
      "hive.server2.authentication.kerberos.principal=published";
  const std::string open = "hive.server2.use.SSL=false;hive.server2.authentication=NOSASL";
  const auto summary = [&](const std::string& parameters, const std::string& data,
                           const Security& site = {}) {
    const Url url =
        registered_url({.jdbc_url = "jdbc:hive2://z/;serviceDiscoveryMode=zooKeeper" + parameters,
                        .hiveserver2_security = site},
                       data);
    return std::format("{}{} {}{}", url.address.authority(), url.http ? url.http_path : "",
                       *url.security.kerberos ? url.security.server_principal : "none",
                       *url.security.tls ? " TLS" : "");
  };
  EXPECT_EQ(summary("", "h:1"), "h:1 none");
  EXPECT_EQ(summary("", server + secured), "h:1 published TLS");
  EXPECT_EQ(summary(";principal=url", server + secured), "h:1 url TLS");
  EXPECT_EQ(summary(";principal=url;ssl=true", server + open), "h:1 url TLS");
  EXPECT_EQ(summary("", server + open, {.kerberos = true, .server_principal = "site", .tls = true}),
            "h:1 site TLS");
  EXPECT_EQ(summary("", server + "hive.server2.transport.mode=http;hive.server2.thrift.http.port=2;"
                                 "hive.server2.thrift.http.path=p"),
            "h:2/p none");
}

TEST(Url, RefusesByNameAndShowsNoPassword) {
  const Cases cases = {{"a:1,b:1/;serviceDiscoveryMode=zooKeeperHA", "serviceDiscoveryMode"},
                       {"a:1,b:secret/;serviceDiscoveryMode=zooKeeper", "ZooKeeper's servers"},
                       {"a/;principal=h/_HOST;saslQop=secret", "saslQop"},
                       {"a/;principal=h/_HOST;saslQop=auth-conf;transportMode=http", "over HTTP"},
                       {"a/;auth=delegationToken", "token"},
                       {"a/;ssl=secret;trustStorePassword=secret", "neither true nor false"},
                       {"a/;transportMode=secret", "transportMode"},
                       {"a/;httpPath=p\r\nHost: b", "control character"},
                       {"a/;password=half;secret", "no value"},
                       {"/", "no valid host"},
                       {"etl:secret@a", "no valid port"}};
  for (const auto& [rest, message] : cases) {
    const Endpoint endpoint{.jdbc_url = "jdbc:hive2://" + rest + ";password=secret"};
    EXPECT_THAT([&] { std::ignore = first_url(endpoint); },
                ThrowsMessage<ConfigError>(AllOf(HasSubstr(message), Not(HasSubstr("secret")))));
  }
}

// As Hive 2 gives it, with the key among the columns.
constexpr std::string_view kStorage = R"("sd": {
  "cols": [{"name": "s", "type": "struct<a:int>", "comment": "a\nb\uD83D\uDE95"},
           {"name": "id", "type": "int", "comment": null},
           {"name": "day", "type": "int", "comment": null}],
  "location": "file:/t", "inputFormat": "I", "outputFormat": "O",
  "serdeInfo": {"serializationLib": "S", "parameters": {"path": "/t"}}})";

Table described_table() {
  return read_table(std::format(R"({{"tableInfo": {{{}, "dbName": "db", "tableName": "t",
    "tableType": "EXTERNAL_TABLE", "owner": null, "parameters": {{"a\tb": "{{\"x\": \"\\\\\"}}"}},
    "partitionKeys": [{{"name": "day", "type": "int", "comment": "c"}}]}}}})",
                                kStorage));
}

TEST(Replies, GiveATableAndAPartition) {
  Table table = described_table();
  EXPECT_EQ(table.name.text(), "db.t");
  EXPECT_THAT(table.columns,
              ElementsAre(Column{"s", "struct<a:int>", "a\nb🚕"}, Column{"id", "int"}));
  EXPECT_THAT(table.partition_keys, ElementsAre(Column{"day", "int", "c"}));
  EXPECT_EQ(table.formats, (Formats{"I", "O", "S"}));
  EXPECT_THAT(table.parameters, ElementsAre(Pair("a\tb", R"({"x": "\\"})")));

  table.location = "file:/other";
  const std::string reply =
      std::format(R"({{"partitionInfo": {{{}, "values": ["03"]}}}})", kStorage);
  EXPECT_EQ(read_partition(table, reply), (Partition{{"03"}, "file:/t"}));
}

TEST(Replies, GiveThePartitionsInAPlan) {
  const auto entry = [](std::string_view day, std::string_view types) {
    return std::format(R"({{"Partition": {{"partition values:": {{"day": "{0}"}}, "properties:": {{
      "location": "file:/t/{0}", "columns": "s,id", "columns.types": "{1}",
      "file.inputformat": "I", "file.outputformat": "O", "serialization.lib": "S"}}}}}})",
                       day, types);
  };
  const std::string plan =
      R"({"STAGE PLANS": {"Stage-0": {"Fetch Operator": {"Partition Description:": [)" +
      entry("03", "struct<a:int>:int") + "," + entry("4", "struct<a:int>:tinyint") + "]}}}}";
  Table table = described_table();
  EXPECT_THAT(read_planned_partitions(table, plan),
              ElementsAre(Partition{{"03"}, "03"}, Partition{{"4"}, "4", /*stale=*/true}));
  EXPECT_TRUE(plan_is_unambiguous(table));
  table.serde_parameters["location"] = "/elsewhere";
  EXPECT_FALSE(plan_is_unambiguous(table));
}

TEST(Replies, ThatAreNotHivesAreErrors) {
  for (const char* reply : {"", "id\tint", "{}", R"({"tableInfo": {"sd": 1}})"}) {
    EXPECT_THAT([&] { std::ignore = read_table(reply); },
                ThrowsMessage<CatalogError>(HasSubstr("not the JSON that Hive gives")));
  }
}

}  // namespace
}  // namespace metasync::catalog::hiveql
