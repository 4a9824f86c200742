// What the Thrift back end must do beyond the suite, checked in a real metastore's own records.

#include "Metastore.h"
#include "hms/session.h"
#include "integration/conformance/conformance.h"
#include "integration/conformance/servers.h"
#include "metasync/catalog/hive_type.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::test {
namespace {

using catalog::Column;
using catalog::Table;
using catalog::hms::Client;
using testing::HasSubstr;

std::string hive_version() { return test_setting("HIVE_VERSION").value_or("2.3"); }

/// Whether this server accepts a change of type that another version of Hive may refuse.
bool only_others_refuse(const std::string& from, const std::string& to) {
  if (from.contains('<')) {
    return hive_version() != "2.3" && to.starts_with(from.substr(0, from.find('<')));
  }
  return hive_version() != "4" && (from == "string" || from.contains("char")) && to == "double";
}

class Thrift : public Conformance {
 protected:
  /// Calls the server directly, as another tool would. Gives the message of its exception, or "".
  static std::string call(const catalog::hms::Session::Call& work) {
    const catalog::Endpoint endpoint = test_metastore().value();
    catalog::hms::Session session(endpoint);
    return session.write("test", work).value_or(catalog::Rejection{}).message;
  }

  wire::hms::Table table_record() {
    wire::hms::TableRequest request;
    request.database = name_.database;
    request.table = name_.table;
    wire::hms::TableReply reply;
    EXPECT_EQ(call([&](Client& client) { client.get_table_req(reply, request); }), "");
    return reply.table;
  }

  std::string write(const wire::hms::Table& record, wire::hms::Context context = {}) {
    context.properties["DO_NOT_UPDATE_STATS"] = "true";
    return call([&](Client& client) {
      client.alter_table_with_environment_context(name_.database, name_.table, record, context);
    });
  }

  wire::hms::Partition oslo_record() {
    std::vector<wire::hms::Partition> records;
    call([&](Client& client) {
      client.get_partitions_by_names(records, name_.database, name_.table, {"city=oslo"});
    });
    return records.at(0);
  }

  static void decorate(wire::hms::Storage& storage, wire::hms::Parameters& parameters) {
    storage.columns[0].__isset.comment = false;
    storage.__set_buckets(4);
    storage.__set_bucket_columns({"id"});
    storage.__set_compressed(true);
    storage.__set_parameters({{"theirs", "1"}});
    storage.serde.__set_name("");
    storage.serde.parameters["theirs"] = "2";
    parameters["numFiles"] = "70";
    parameters["numRows"] = "700";
    parameters["totalSize"] = "7000";
    parameters["COLUMN_STATS_ACCURATE"] = R"({"BASIC_STATS":"true"})";
  }
};

TEST_P(Thrift, KeepsWhatOthersWroteOnATable) {
  Table wanted = trips();
  wanted.partition_keys.clear();  // Only then does the server count the table's files.
  create(wanted);
  wire::hms::Table theirs = table_record();
  decorate(theirs.storage, theirs.parameters);
  theirs.__set_retention(30);
  ASSERT_EQ(write(theirs), "");
  theirs = table_record();
  ASSERT_EQ(theirs.parameters["numFiles"], "70");

  catalog_->update_table_properties(name_, {{"team", "maps"}});
  theirs.parameters["team"] = "maps";
  EXPECT_EQ(testing::PrintToString(table_record()), testing::PrintToString(theirs));
}

TEST_P(Thrift, KeepsWhatOthersWroteOnAPartition) {
  catalog_->add_partitions(create(trips()), {&oslo_, 1});
  wire::hms::Partition theirs = oslo_record();
  decorate(theirs.storage, theirs.parameters);
  call([&](Client& client) {
    wire::hms::Context context;
    context.properties["DO_NOT_UPDATE_STATS"] = "true";
    client.alter_partitions_with_environment_context(name_.database, name_.table, {theirs},
                                                     context);
  });
  theirs = oslo_record();
  ASSERT_EQ(theirs.parameters["numFiles"], "70");

  catalog_->update_table_schema(name_, {{"id", "bigint"}, {"note", "string"}});
  theirs.storage.columns[0].type = "bigint";
  EXPECT_EQ(testing::PrintToString(oslo_record()), testing::PrintToString(theirs));
}

TEST_P(Thrift, KeepsWhatOthersWroteOnADatabaseThroughEveryBackEnd) {
  wire::hms::Database theirs;
  theirs.__set_name(name_.database + "_theirs");
  theirs.__set_description("fares, by day");
  theirs.__set_location(folder("moved"));
  theirs.__set_owner("public");
  theirs.__set_owner_type(2);
  theirs.__set_parameters({{"team", "maps"}});
  ASSERT_EQ(call([&](Client& client) { client.create_database(theirs); }), "");
  const auto read = [&] {
    wire::hms::Database record;
    call([&](Client& client) { client.get_database(record, theirs.name); });
    return record;
  };
  theirs = read();
  for (const auto& open : {open_thrift, open_postgres, open_hiveql}) {
    if (const BackEnd::Catalog back_end = open({})) {
      theirs.parameters["ours"] += "x";
      back_end->set_database_parameter(theirs.name, "ours", theirs.parameters["ours"]);
      EXPECT_EQ(testing::PrintToString(read()), testing::PrintToString(theirs));
    }
  }
}

TEST_P(Thrift, ListsLocationsPastTablesThatHiveCannotRead) {
  Table table = trips();
  table.name.table = "a_view";
  table.type = "VIRTUAL_VIEW";
  table.location.clear();
  table.parameters.clear();
  table.serde_parameters.clear();
  catalog_->create_table(table);
  table = trips();
  table.name.table = "broken";
  table.columns = {{"leg", "struct<a-b:int>"}};
  catalog_->create_table(table);
  create(trips());
  for (const auto& open : {open_thrift, open_postgres, open_hiveql}) {
    if (const BackEnd::Catalog back_end = open({})) {
      std::set<std::string> names;
      for (const catalog::TableLocation& found : back_end->list_locations(name_.database)) {
        names.insert(found.name.table);
      }
      EXPECT_EQ(names.erase("broken"), open == open_hiveql ? 0U : 1U);
      EXPECT_THAT(names, testing::ElementsAre("trips"));
    }
  }
  catalog_->drop_table(table.name);
  catalog_->drop_table({name_.database, "a_view"});
}

TEST_P(Thrift, GivesATableAnOwner) {
  catalog::Endpoint endpoint = test_metastore().value();
  endpoint.hadoop_user = "nightly";
  Table wanted = trips();
  wanted.owner.clear();
  catalog::connect(endpoint)->create_table(wanted);
  EXPECT_EQ(stored().owner, "nightly");
}

TEST_P(Thrift, SaysThatTheServerCannotReachALocation) {
  Table wanted = trips();
  wanted.location = "nosuchscheme:/trips";
  EXPECT_THAT([&] { catalog_->create_table(wanted); },
              fails_with<CatalogError>("The metastore itself needs access"));
}

TEST_P(Thrift, RefusesACatalogThatIsNotThere) {
  catalog::Endpoint endpoint = test_metastore().value();
  endpoint.catalog_name = "absent";
  EXPECT_THAT([&] { std::ignore = catalog::connect(endpoint)->get_table(name_); },
              fails_with<CatalogError>("no catalog named \"absent\""));
}

// The back end's own check comes first, so only a direct call reaches the server's.
TEST_P(Thrift, OnlyHive4ChecksAConditionItself) {
  create(trips());
  wire::hms::Context context;
  context.properties = {{"expected_parameter_key", "team"}, {"expected_parameter_value", "maps"}};
  const std::string message = write(table_record(), context);
  EXPECT_EQ(message.starts_with("The table has been modified"), hive_version() == "4") << message;
}

TEST_P(Thrift, SaysWhatIsAtARealWrongPort) {
  const std::map<std::string, std::string> servers = {{"HIVESERVER2_URL", "HiveServer2"},
                                                      {"POSTGRES_URL", "PostgreSQL"}};
  for (const auto& [variable, message] : servers) {
    const std::string url = test_setting(variable).value_or("");
    const std::size_t host = url.find("127.0.0.1:");
    if (host == std::string::npos) {
      GTEST_SKIP() << "This stack has no " << message;
    }
    const catalog::Endpoint endpoint{
        .metastore_uris = {url.substr(host, url.find_first_of("/;", host) - host)}, .retries = 0};
    EXPECT_THAT([&] { std::ignore = catalog::connect(endpoint)->get_table(name_); },
                fails_with<CatalogUnavailable>(message));
  }
}

// One alteration tries every pair of types, since the server names each column that it refuses.
TEST_P(Thrift, KnowsWhichTypeChangesTheServerRefuses) {
  const std::vector<std::string> types = {"boolean",       "tinyint",       "smallint",
                                          "int",           "bigint",        "float",
                                          "double",        "string",        "decimal(9,2)",
                                          "decimal(20,4)", "varchar(9)",    "char(9)",
                                          "date",          "timestamp",     "binary",
                                          "array<int>",    "array<bigint>", "map<string,int>",
                                          "struct<a:int>", "struct<A:int>", "struct<a:int,b:int>"};
  Table before = trips();
  before.columns.clear();
  std::vector<Column> after;
  for (const std::string& from : types) {
    for (const std::string& to : types) {
      const std::string name = "c" + std::to_string(after.size());
      before.columns.push_back({name, from});
      after.push_back({name, to});
    }
  }
  create(before);
  wire::hms::Table record = table_record();
  for (std::size_t i = 0; i < after.size(); ++i) {
    record.storage.columns[i].type = after[i].type;
  }
  const std::string message = write(record);
  ASSERT_THAT(message, HasSubstr("incompatible"));
  const auto refused = text::split_list(message.substr(message.rfind(':') + 1));
  const auto foreseen = catalog::incompatible_by_position(before.columns, after);
  for (std::size_t i = 0; i < after.size(); ++i) {
    const std::string& from = before.columns[i].type;
    const std::string& to = after[i].type;
    EXPECT_EQ(std::ranges::contains(refused, after[i].name),
              std::ranges::contains(foreseen, after[i].name) && !only_others_refuse(from, to))
        << from << " to " << to;
  }
}

INSTANTIATE_TEST_SUITE_P(Server, Thrift, testing::Values(BackEnd{"thrift", open_thrift}));

}  // namespace
}  // namespace metasync::test
