#include "unit/engine/fixture.h"

namespace metasync::engine {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;
using Columns = std::vector<writer::Column>;

class SchemaChange : public EngineTest {
 protected:
  SchemaChange() {
    create();
    settings.mapping.omit_meta_fields = true;
  }

  /// Commits these columns, then `city`.
  void commit(Columns columns, const std::string& city_comment = "") {
    columns.push_back({"city", "string", city_comment});
    table->set_schema(writer::avro_schema(columns));
    table->commit({"city=oslo"});
  }

  Lines columns() { return describe(entry().columns); }
  Lines old_partitions_columns() { return describe(stored().partitions.at({"oslo"}).columns); }

  std::string spark_schema() {
    const std::string key = "spark.sql.sources.schema.";
    const int parts = std::stoi(entry().parameters.at(key + "numParts"));
    EXPECT_THAT(entry().parameters, Not(Contains(Key(std::format("{}part.{}", key, parts)))));
    std::string json;
    for (int i = 0; i < parts; ++i) {
      json += entry().parameters.at(std::format("{}part.{}", key, i));
    }
    return json;
  }

  static std::string logical(const std::string& type, const std::string& name) {
    return std::format(R"({{"type":"{}","logicalType":"{}"}})", type, name);
  }

  static std::string list_of_structs(const std::string& fields) {
    return R"({"type":"array","items":{"type":"record","name":"s","fields":[)" + fields + "]}}";
  }
};

TEST_F(SchemaChange, MapsEveryType) {
  struct Case {
    std::string avro, hive, spark;
  };
  for (const Case& c : std::vector<Case>{
           {"boolean", "boolean", R"("boolean")"},
           {"int", "int", R"("integer")"},
           {"float", "float", R"("float")"},
           {"bytes", "binary", R"("binary")"},
           {R"({"type":"fixed","name":"f","size":4})", "binary", R"("binary")"},
           {R"({"type":"enum","name":"e","symbols":["A"]})", "string", R"("string")"},
           {R"({"type":"bytes","logicalType":"decimal","precision":9,"scale":2})", "decimal(9,2)",
            R"x("decimal(9,2)")x"},
           {logical("int", "date"), "date", R"("date")"},
           {logical("int", "time-millis"), "int", R"("integer")"},
           {logical("long", "time-micros"), "bigint", R"("long")"},
           {logical("long", "timestamp-millis"), "bigint", R"("timestamp")"},
           {logical("long", "timestamp-micros"), "bigint", R"("timestamp")"},
           {logical("long", "local-timestamp-micros"), "bigint", R"("timestamp_ntz")"},
           {R"({"type":"map","values":["null","long"]})", "map<string,bigint>",
            R"({"type":"map", "keyType":"string","valueType":"long","valueContainsNull":true})"},
           {list_of_structs(R"({"name":"A-b$","type":"int"})"), "array<struct<a_b_dollar_:int>>",
            R"({"type":"array", "elementType":{"type":"struct","fields":[{"name":"A-b$",)"
            R"("type":"integer","nullable":false,"metadata":{}}]},"containsNull":false})"},
       }) {
    catalog = {};
    commit({{"V", c.avro}});
    settle();
    EXPECT_THAT(columns(), ElementsAre("v " + c.hive));
    EXPECT_THAT(spark_schema(), HasSubstr(R"({"name":"V","type":)" + c.spark + ","));
  }
}

TEST_F(SchemaChange, AppendsANewColumnWhileSparksCopyKeepsItsPlace) {
  commit({{"id", "long"}, {"seen", "long"}});
  settle();
  commit({{"id", "long"}, {"nick", "string"}, {"seen", "long"}});
  const Outcome outcome = settle();
  EXPECT_EQ(outcome.plan.full_because, "");
  EXPECT_THAT(outcome.plan.columns,
              ElementsAre(ColumnChange{ColumnChange::Kind::added, "nick", "", "string"}));
  EXPECT_THAT(columns(), ElementsAre("id bigint", "seen bigint", "nick string"));
  EXPECT_EQ(old_partitions_columns(), columns());
  EXPECT_THAT(spark_schema(), testing::ContainsRegex("\"id\".*\"nick\".*\"seen\""));
}

TEST_F(SchemaChange, LeavesNoStalePartOfSparksCopy) {
  settings.mapping.spark_schema_part_length = 50;
  commit({{"id", "long"}, {"note", "string"}});
  settle();
  entry().parameters["spark.sql.sources.schema"] =
      R"({"fields":[{"name":"id","metadata":{"theirs":1}}]})";
  commit({{"id", "long"}});
  EXPECT_THAT(settle().plan.warnings, ElementsAre(HasSubstr("\"note\" is no longer")));
  EXPECT_THAT(entry().parameters, Not(Contains(Key("spark.sql.sources.schema"))));
  EXPECT_EQ(spark_schema(),
            R"({"type":"struct","fields":[{"name":"id","type":"long","nullable":true,)"
            R"("metadata":{"theirs":1}},{"name":"city","type":"string","nullable":true,)"
            R"("metadata":{}}]})");
}

TEST_F(SchemaChange, KeepsWhatAnotherEngineDeclaredInsideAColumn) {
  commit({{"s", list_of_structs(R"({"name":"a","type":"int"})")}});
  settle();
  entry().columns = {{"s", "array<struct<a:tinyint>>"}};
  entry().parameters["spark.sql.sources.schema"] =
      R"({"fields":[{"name":"s","type":{"elementType":)"
      R"({"fields":[{"name":"a","metadata":{"comment":"Theirs"}}]}}}]})";
  entry().parameters.erase("metasync.state");
  settle();
  EXPECT_THAT(columns(), ElementsAre("s array<struct<a:tinyint>>"));
  EXPECT_THAT(spark_schema(), HasSubstr(R"("nullable":false,"metadata":{"comment":"Theirs"})"));
}

TEST_F(SchemaChange, KeepsTheOperationColumnOfAChangelogTable) {
  settings.mapping.omit_meta_fields = false;
  commit({{"_hoodie_operation", "string"}, {"id", "long"}});
  settle();
  commit({{"id", "long"}});
  EXPECT_THAT(settle().plan.columns, ElementsAre());
  EXPECT_THAT(spark_schema(), HasSubstr("_hoodie_operation"));
}

TEST_F(SchemaChange, LowersNamesInAnyScript) {
  settings.mapping.partitions.fields = {"Ülke"};
  commit({{"Имя", "string"}, {"Ülke", "string"}});
  settle();
  EXPECT_THAT(columns(), ElementsAre("имя string", "city string"));
  EXPECT_THAT(describe(entry().partition_keys), ElementsAre("ülke string"));
}

TEST_F(SchemaChange, KeepsARenamedColumnInItsPlace) {
  commit({{"name", "string"}, {"seen", "long"}});
  settle();
  commit({{"nick", "string"}, {"seen", "long"}});
  settle();
  EXPECT_THAT(columns(), ElementsAre("nick string", "seen bigint"));
  commit({{"nick", "string"}, {"flag", "boolean"}, {"seen", "long"}});
  settle();
  commit({{"nick", "string"}, {"flag", "boolean"}, {"last_seen", "long"}});
  settle();
  EXPECT_THAT(columns(), ElementsAre("nick string", "last_seen bigint", "flag boolean"));
}

TEST_F(SchemaChange, WidensWhatSparkSqlDeclared) {
  commit({{"flag", "int"}, {"code", "string"}});
  settle();
  entry().columns = {{"flag", "tinyint"}, {"code", "varchar(3)"}};
  stored().partitions.clear();
  entry().parameters.erase("metasync.state");
  settle();
  EXPECT_THAT(old_partitions_columns(), ElementsAre("flag int", "code string"));
}

TEST_F(SchemaChange, LeavesAUuidAsOlderHudiDeclaredIt) {
  commit({{"old", "string"}});
  settle();
  commit({{"old", logical("string", "uuid")}, {"new", logical("string", "uuid")}});
  settle();
  EXPECT_THAT(columns(), ElementsAre("old string", "new binary"));
}

TEST_F(SchemaChange, FlipsATimeTypeOnlyWhenAsked) {
  const std::string micros = logical("long", "timestamp-micros");
  const Columns times{{"at", micros}, {"ats", R"({"type":"array","items":)" + micros + "}"}};
  settings.mapping.support_timestamp = true;
  commit(times);
  settle();
  settings.mapping.support_timestamp.reset();
  commit(times);
  settle();
  EXPECT_THAT(columns(), ElementsAre("at timestamp", "ats array<timestamp>"));
  settings.mapping.support_timestamp = false;
  settings.policy.recreate_on_error = true;
  settle();
  EXPECT_THAT(columns(), ElementsAre("at bigint", "ats array<bigint>"));
}

TEST_F(SchemaChange, InsideAStructReachesOldPartitionsIfTheServerAllows) {
  const auto evolve = [&] {
    commit({{"s", list_of_structs(R"({"name":"a","type":"int"},{"name":"c","type":"int"})")}});
    settle();
    commit({{"s", list_of_structs(R"({"name":"a","type":"int"},{"name":"b","type":"string"},)"
                                  R"({"name":"c","type":"int"})")}});
  };
  evolve();
  const catalog::Properties before = entry().parameters;
  EXPECT_THAT(sync(), failed_with("\"s\"", "disallow.incompatible.col.type.changes",
                                  "--recreate-table-on-error"));
  EXPECT_EQ(entry().parameters, before);

  catalog = test::MemoryCatalog({.checks_types = false});
  evolve();
  settle();
  EXPECT_THAT(old_partitions_columns(), ElementsAre("s array<struct<a:int,b:string,c:int>>"));
}

TEST_F(SchemaChange, ThatNarrowsOrRekeysNeedsARecreate) {
  commit({{"id", "long"}, {"zone", "string"}});
  settle();
  entry().parameters["team"] = "fares";
  entry().columns[0].comment = "Theirs";
  settings.mapping.partitions.fields = {"zone"};
  expect_refusal("\"city\" in the catalog and \"zone\"", "--recreate-table-on-error");
  settings.mapping.partitions.fields.clear();
  commit({{"id", "int"}});
  expect_refusal("\"id\" is \"bigint\"", "--recreate-table-on-error");
  settings.policy.recreate_on_error = true;
  EXPECT_THAT(settle().plan.warnings, Contains(HasSubstr("grants and statistics")));
  EXPECT_THAT(old_partitions_columns(), ElementsAre("id int Theirs"));
  EXPECT_THAT(entry().parameters, Contains(Key("team")));
  EXPECT_EQ(catalog.entries().size(), 1U);
}

TEST_F(SchemaChange, ThatTheCatalogCannotHoldIsRefused) {
  commit({{"a", "int"}, {"A", "int"}});
  expect_refusal("\"a\" and \"A\"");
  commit({{"a", R"({"type":"bytes","logicalType":"decimal","precision":39})"}});
  expect_refusal("decimal of 39 digits");
}

TEST_F(SchemaChange, BringsCommentsOnTheFirstRun) {
  settings.mapping.sync_comments = true;
  const std::string longest = std::string(255, 'x');
  commit({{"a", "int", R"(say "\" twice)"}, {"b", "int", longest + "😀 and more"}}, "Where");
  EXPECT_THAT(settle().plan.warnings, ElementsAre(HasSubstr("\"b\" is cut")));
  EXPECT_THAT(columns(), ElementsAre(R"(a int say "\" twice)", "b int " + longest));
  EXPECT_THAT(describe(entry().partition_keys), ElementsAre("city string Where"));
  EXPECT_THAT(spark_schema(), HasSubstr(R"({"comment":"say \"\\\" twice"})"));
}

TEST_F(SchemaChange, ClearsOnlyTheCommentsThatItBrought) {
  settings.mapping.sync_comments = true;
  commit({{"a", "int", "Ours"}, {"b", "int"}});
  settle();
  entry().columns[1].comment = "Theirs";
  commit({{"a", "int"}, {"b", "int"}});
  settle();
  EXPECT_THAT(columns(), ElementsAre("a int", "b int Theirs"));
  EXPECT_THAT(spark_schema(), Not(HasSubstr("Ours")));
}

}  // namespace
}  // namespace metasync::engine
