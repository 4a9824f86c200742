#include "metasync/catalog/connect.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "metasync/errors.h"
#include "unit/catalog/fake_servers.h"

namespace metasync::test {
namespace {

using catalog::Endpoint;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

TEST(Connect, ChoosesThrift) {
  FakeMetastore server;
  const std::vector<Endpoint> endpoints = {
      {},
      {.mode = " HMS "},
      {.jdbc_url = "jdbc:hive2://127.0.0.1:1"},
      {.mode = "hms", .jdbc_url = "jdbc:mysql://127.0.0.1:1/hive"},
      {.mode = "HiveQL"},
      {.mode = "hivesql", .jdbc_url = "jdbc:postgresql://127.0.0.1:1/hive"},
  };
  for (Endpoint endpoint : endpoints) {
    endpoint.metastore_uris = {server.uri()};
    EXPECT_TRUE(catalog::connect(endpoint)->database_exists("default")) << endpoint.mode;
  }
}

TEST(Connect, ReadsUrisAsPeopleWriteThem) {
  FakeMetastore server;
  const std::string address = server.uri().substr(std::string_view("thrift://").size());
  for (const std::string& uri :
       {address, " THRIFT://" + address + "/ ", "thrift://" + address + ", thrift://[::1]:1,"}) {
    EXPECT_TRUE(catalog::connect({.metastore_uris = {uri}})->database_exists("default")) << uri;
  }
}

TEST(Connect, RefusesByNameAndShowsNoPassword) {
  struct Case {
    Endpoint endpoint;
    std::string message;
  };
  const std::vector<Case> cases = {
      {{}, "--metastore-uris"},
      {{.metastore_uris = {" , "}}, "--metastore-uris"},
      {{.mode = "hiveql"}, "--metastore-uris"},
      {{.mode = "hms", .jdbc_url = "jdbc:hive2://127.0.0.1:1"}, "--metastore-uris"},
      {{.mode = "jdbc", .metastore_uris = {"thrift://127.0.0.1:1"}}, "needs --jdbc-url"},
      {{.mode = "thrift"}, "\"thrift\" is no mode"},
      {{.jdbc_url = "jdbc:mysql://127.0.0.1:1/?password=secret"}, "no database"},
      {{.jdbc_url = "jdbc:oracle:thin:hive/secret@127.0.0.1"}, "\"oracle\""},
      {{.jdbc_url = "postgresql://127.0.0.1:1/hive", .security = {.tls = true}}, "sslmode"},
      {{.metastore_uris = {"127.0.0.1:1"}, .security = {.keytab = "/no/such"}},
       "keytab \"/no/such"},
      {{.metastore_uris = {"127.0.0.1:1"}, .security = {.trust_store = "/"}}, "Is a directory"},
      {{.metastore_uris = {"zk://127.0.0.1:secret"}}, "ZooKeeper's servers"},
      {{.metastore_uris = {"ftp://127.0.0.1:1"}}, "not a Thrift URI"},
      {{.metastore_uris = {"https://127.0.0.1:1,http://127.0.0.1:2"}}, "differs from the first"},
      {{.metastore_uris = {"http://127.0.0.1:1/p?token=secret"}}, "no valid path"},
      {{.metastore_uris = {"http://127.0.0.1:1"}, .security = {.tls = true}}, "contradicts"},
      {{.metastore_uris = {"127.0.0.1:1"}, .http = {.token = "secret"}}, "only over HTTP"},
      {{.metastore_uris = {"http://127.0.0.1:1"}, .http = {.token = "secret\nHost: b"}},
       "one line"},
      {{.metastore_uris = {"jdbc:hive2://127.0.0.1:1/;password=secret"}}, "--jdbc-url"},
      {{.metastore_uris = {"thrift://me:secret@127.0.0.1:1"}}, "thrift://HOST:PORT"},
      {{.metastore_uris = {"thrift://:9083"}}, "no valid host"},
      {{.metastore_uris = {"thrift://127.0.0.1:65536"}}, "no valid port"},
      {{.metastore_uris = {"thrift://127.0.0.1:"}}, "no valid port"},
  };
  for (const Case& c : cases) {
    EXPECT_THAT([&] { std::ignore = catalog::connect(c.endpoint); },
                ThrowsMessage<ConfigError>(AllOf(HasSubstr(c.message), Not(HasSubstr("secret")))));
  }
}

}  // namespace
}  // namespace metasync::test
