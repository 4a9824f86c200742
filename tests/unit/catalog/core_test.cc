#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "metasync/catalog/checks.h"
#include "metasync/catalog/hive_type.h"
#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"
#include "support/catalog/memory_catalog.h"
#include "support/catalog/watched_catalog.h"

namespace metasync::catalog {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Table trips() {
  return {.name = {"default", "trips"},
          .location = "s3a://pond/trips",
          .columns = {{"id", "int"}},
          .partition_keys = {{"day", "int"}},
          .parameters = {{"EXTERNAL", "TRUE"}}};
}

TEST(PartitionName, EscapesAsTheMetastoreDoes) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a/b", "k=a%2Fb"}, {"x=y:z", "k=x%3Dy%3Az"}, {"o'k", "k=o%27k"},  {"a%20b", "k=a%2520b"},
      {"a b", "k=a b"},   {"北京", "k=北京"},       {"a\nB", "k=a%0AB"}, {"${x}", "k=$%7Bx}"},
  };
  const std::vector<Column> keys = {{"K", "string"}};
  for (const auto& [value, name] : cases) {
    EXPECT_EQ(partition_name(keys, {value}), name);
    EXPECT_THAT(partition_values(name), ElementsAre(value));
  }
  EXPECT_EQ(partition_name(keys, {""}), "k=__HIVE_DEFAULT_PARTITION__");
  EXPECT_THAT(partition_values("a%3Db=1/c=2"), ElementsAre("1", "2"));
}

TEST(PartitionPath, IsRelativeHoweverTheFolderIsSpelt) {
  struct Case {
    std::string table, location, want;
  };
  const std::vector<Case> cases = {
      {"s3a://pond/t", "s3a://pond/t/a=1/b=2", "a=1/b=2"},
      {"s3a://pond/t", "s3://pond/t/a=1", "a=1"},
      {"s3a://pond/t/", "s3a://pond/t/a=1", "a=1"},
      {"s3a://pond/t", "s3a://pond/t//a=1/", "a=1"},
      {"s3a://pond/t", "s3a://pond/t/07:30/x", "07:30/x"},
      {"hdfs:/lake/t", "hdfs://nn:8020/lake/t/a", "a"},
      {"/lake/t", "file:/lake/t/.a", ".a"},
      {"s3a://pond/t", "s3a://pond/t2/a", "s3a://pond/t2/a"},
      {"s3a://pond/t", "s3a://pond/t/../u/a", "s3a://pond/u/a"},
      {"s3a://pond/t", "s3a://lake/t/a", "s3a://lake/t/a"},
      {"s3a://pond/t", "s3a://pond/t", "s3a://pond/t"},
      {"s3a://pond/t", "s3a://pond/t/a:/b", "s3a://pond/t/a:/b"},
      {"s3a://pond/t", "", "/"},
  };
  for (const Case& c : cases) {
    EXPECT_EQ(partition_path({.location = c.table}, c.location), c.want) << c.location;
  }
}

TEST(PartitionLocation, JoinsOnlyARelativePath) {
  EXPECT_EQ(partition_location(trips(), "at=07:30/x"), "s3a://pond/trips/at=07:30/x");
  EXPECT_EQ(partition_location(trips(), "hdfs://nn/a"), "hdfs://nn/a");
  EXPECT_EQ(partition_location(trips(), "/a"), "/a");
}

TEST(HiveType, ReadsAnySpelling) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {" INT ", "int"},
      {"Integer", "int"},
      {"double  precision", "double"},
      {"DECIMAL( 9 , 2 )", "decimal(9,2)"},
      {"MAP<STRING, ARRAY<Varchar(3)>>", "map<string,array<varchar(3)>>"},
      {"struct< aB : int, `c d`: struct<> >", "struct<aB:int,c d:struct<>>"},
  };
  for (const auto& [text, want] : cases) {
    EXPECT_EQ(HiveType::parse(text).value_or(HiveType{}).text(), want);
  }
}

TEST(HiveType, RefusesWhatIsNoType) {
  std::string deep;
  for (int i = 0; i < 100'000; ++i) {
    deep += "array<";
  }
  for (const std::string& text : std::vector<std::string>{
           "", "long", "int>", "array<int", "array<int,int>", "map<int>", "struct<int>",
           "decimal(a)", "decimal(99999999999)", "list<int>", deep}) {
    EXPECT_FALSE(HiveType::parse(text)) << text.substr(0, 30);
  }
}

TEST(HiveType, ComparesByMeaning) {
  EXPECT_TRUE(same_type("struct<A: INT>", "struct<a:int>"));
  EXPECT_TRUE(same_type("decimal", "decimal(10,0)"));
  EXPECT_FALSE(same_type("decimal(9,2)", "decimal(9,3)"));
  EXPECT_FALSE(same_type("struct<a:int>", "struct<b:int>"));
}

TEST(HiveType, FindsIncompatibleColumnsByPosition) {
  const std::vector<Column> before = {
      {"a", "int"}, {"b", "bigint"}, {"c", "struct<x:int>"}, {"d", "date"}};
  const std::vector<Column> after = {{"e", "bigint"},
                                     {"f", "int"},
                                     {"c", "struct<x:int,y:int>"},
                                     {"d", "string"},
                                     {"g", "binary"}};
  EXPECT_THAT(incompatible_by_position(before, after), ElementsAre("f", "c"));
}

TEST(Checks, PassOverALongCommentThatIsAlreadyThere) {
  Table before = trips();
  before.columns[0].comment.assign(300, 'a');
  Table after = before;
  after.parameters["team"] = "fares";
  EXPECT_NO_THROW(check_alteration(before, after, {}));
  after.columns[0].comment += 'b';
  EXPECT_THROW(check_alteration(before, after, {}), CatalogRefusal);
}

TEST(Operations, WorkInBoundedBatches) {
  test::MemoryCatalog memory;
  memory.create_table(trips());
  test::WatchedCatalog watched(memory);
  std::vector<std::string> batches;
  watched.before_each([&](const test::WatchedCatalog::Call& call) {
    if (call.partitions > 0) {
      batches.push_back(std::string(call.name) + " " + std::to_string(call.partitions));
    }
  });
  std::vector<Partition> partitions;
  for (int day = 0; day <= 1000; ++day) {
    partitions.push_back({{std::to_string(day)}, std::to_string(day)});
  }
  watched.add_partitions_to_table(trips().name, partitions);
  watched.update_table_schema(trips().name, {{"id", "bigint"}});
  watched.drop_partitions(trips().name, partitions);
  EXPECT_THAT(batches,
              ElementsAre("add_partitions 1000", "add_partitions 1", "get_partitions 1000",
                          "update_partitions 1000", "get_partitions 1", "update_partitions 1",
                          "remove_partitions 1000", "remove_partitions 1"));
  EXPECT_EQ(watched.writes(), 7);
  EXPECT_THAT(memory.get_all_partitions(trips().name), IsEmpty());
}

}  // namespace
}  // namespace metasync::catalog
