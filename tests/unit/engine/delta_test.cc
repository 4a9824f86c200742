#include "metasync/engine/drop.h"
#include "metasync/engine/status.h"
#include "metasync/engine/wait.h"
#include "support/lake/delta_log.h"
#include "unit/engine/fixture.h"

namespace metasync::engine {
namespace {

using testing::ElementsAre;
using Log = writer::DeltaLog;
using enum source::TableFormat;

class DeltaEngineTest : public EngineTest {
 protected:
  DeltaEngineTest() {
    catalog = test::MemoryCatalog({.checks_types = false});  // As the back ends are for Delta.
    log.create({Log::field("id", "long")});
  }

  Lines columns() { return describe(entry().columns); }

  /// As Spark's CREATE TABLE leaves one.
  void register_as_spark(const std::string& name) {
    catalog.create_table(
        {.name = {"default", name},
         .location = std::format("/warehouse/{}-__PLACEHOLDER__", name),
         .columns = {{"col", "array<string>", "from deserializer"}},
         .serde_parameters = {{"path", "file:/lake/trips"}},
         .parameters = {{"EXTERNAL", "TRUE"}, {"spark.sql.sources.provider", "DELTA"}}});
  }

  Log log{lake};
};

TEST_F(DeltaEngineTest, MapsEveryType) {
  const std::string inner = Log::record({Log::field("a", "short"), Log::field("gone", "void")});
  log.commit(Log::metadata(
      {Log::field("Tiny", "byte", "A note"), Log::field("n", "decimal(20, 3)"),
       Log::field("d", "decimal"), Log::field("at", "timestamp_ntz"), Log::field("v", "variant"),
       Log::field("none", "void"), Log::field("months", "interval year to month"),
       Log::field("span", "interval day"), Log::field("name", "varchar(9)"),
       Log::field("u", R"({"type":"udt","sqlType":"binary"})"),
       Log::field("m", std::format(R"({{"type":"map","keyType":"date","valueType":{}}})", inner)),
       Log::field("vs", R"({"type":"array","elementType":{"type":"variant"}})")}));
  settings.mapping = {.support_timestamp = false, .spark_data_source = false};  // Meant for Hudi.
  settle();
  EXPECT_THAT(columns(), ElementsAre("tiny tinyint A note", "n decimal(20,3)", "d decimal(10,0)",
                                     "at timestamp", "v struct<metadata:binary,value:binary>",
                                     "months int", "span bigint", "name string", "u binary",
                                     "m map<date,struct<a:smallint>>",
                                     "vs array<struct<metadata:binary,value:binary>>"));
  EXPECT_EQ(entry().serde_parameters.at("path"), "/lake/trips");
  EXPECT_FALSE(entry().parameters.contains("spark.sql.sources.schema.numParts"));
}

TEST_F(DeltaEngineTest, FollowsWideningInsideAColumnAndTheLossOfAComment) {
  log.commit(Log::metadata({Log::field("s", Log::record({Log::field("a", "short")}), "Old")}));
  settle();
  log.commit(Log::metadata({Log::field("s", Log::record({Log::field("a", "integer")}))}));
  settle();
  EXPECT_THAT(columns(), ElementsAre("s struct<a:int>"));
}

TEST_F(DeltaEngineTest, ANewCommitCostsTheSameOnAnyLog) {
  const auto reads_at = [&](std::int64_t version) {
    log.commit_until(version);
    settle();
    log.commit();
    lake.reset_counts();
    EXPECT_EQ(sync().plan.full_because, "");
    return lake.reads();
  };
  const auto on_short = reads_at(3);
  EXPECT_EQ(reads_at(1000), on_short);
  EXPECT_EQ(entry().parameter("last_commit_time_sync"), "00000000000000001001");
}

TEST_F(DeltaEngineTest, FindsAChangeFarBackAndCountsTheLag) {
  settle();
  log.commit(Log::metadata({Log::field("other", "long")}));
  log.commit_until(250);
  EXPECT_EQ(measure_lag(settings, catalog, environment).front().commits_behind, 250U);
  EXPECT_NE(CommitWait("1").check(settings, catalog, environment), "");
  settle();
  EXPECT_THAT(columns(), ElementsAre("other bigint"));
  EXPECT_EQ(CommitWait("1").check(settings, catalog, environment), "");
  EXPECT_NE(CommitWait("251").check(settings, catalog, environment), "");
}

TEST_F(DeltaEngineTest, NoticesALogThatBeganAnewOrWasCleanedPastTheLastSync) {
  log.commit_until(2);
  settle();
  log.create({Log::field("anew", "long")});
  log.commit_until(2);
  settle();
  EXPECT_THAT(columns(), ElementsAre("anew bigint"));

  const std::string changed = Log::metadata({Log::field("cleaned", "long")});
  log.commit(changed);
  log.commit_until(6);
  log.checkpoint(Log::protocol() + changed);
  log.clean_before(6);
  settle();
  EXPECT_THAT(columns(), ElementsAre("cleaned bigint"));
}

TEST_F(DeltaEngineTest, WritesNothingForADamagedOrUnknownCommit) {
  settle();
  log.commit_until(2);
  lake.write(Log::path(1), R"({"metaData":{"schemaStr)");
  expect_refusal(Log::path(1), "can't be read");
  lake.remove(Log::path(1));
  expect_refusal(Log::path(1), "is missing");
  lake.write(Log::path(1), Log::protocol("catalogManaged"));
  expect_refusal("catalogManaged");
}

TEST_F(DeltaEngineTest, AdoptsSparksEntryUnderItsOwnName) {
  register_as_spark("rides");
  settle();
  EXPECT_THAT(catalog.list_tables("default"), ElementsAre("rides"));
  EXPECT_THAT(describe(entry("rides").columns), ElementsAre("id bigint"));
  EXPECT_EQ(entry("rides").location, "file:/lake/trips");
}

TEST_F(DeltaEngineTest, KeepsTheKeysOfAnEntryFromGluesCrawler) {
  const auto fields = {Log::field("City", "string"), Log::field("id", "long")};
  log.commit(Log::metadata(fields, R"("partitionColumns":["City"])"));
  catalog.create_table({.name = {"default", "trips"},
                        .location = "/lake/trips",
                        .columns = {{"id", "bigint"}},
                        .partition_keys = {{"city", "string"}},
                        .parameters = {{"EXTERNAL", "TRUE"}, {"table_type", "DELTA"}}});
  settle();
  EXPECT_THAT(columns(), ElementsAre("id bigint"));
  EXPECT_THAT(describe(entry().partition_keys), ElementsAre("city string"));

  log.commit(Log::metadata(fields));
  EXPECT_THAT(sync(), failed_with("The partition keys are"));
  settings.policy.recreate_on_error = true;
  settle();
  EXPECT_THAT(columns(), ElementsAre("city string", "id bigint"));
}

TEST_F(DeltaEngineTest, KeepsTheFormatsOfAStorageHandler) {
  register_as_spark("trips");
  const catalog::Formats formats = entry().formats = {.serde = "ParquetHiveSerDe"};
  entry().parameters["storage_handler"] = "io.delta.hive.DeltaStorageHandler";
  settle();
  EXPECT_EQ(entry().formats, formats);
}

TEST_F(DeltaEngineTest, RemovesOnlyTheTableCommentThatItWrote) {
  const auto comment_after = [&](std::string_view description) {
    log.commit(Log::metadata({Log::field("id", "long")},
                             std::format(R"("description":{:?})", description)));
    settle();
    return entry().parameter("comment");
  };
  EXPECT_EQ(comment_after("Rides"), "Rides");
  EXPECT_EQ(comment_after(""), "");
  entry().parameters["comment"] = "By hand";
  EXPECT_EQ(comment_after(""), "By hand");
  settings.mapping.sync_comments = false;
  EXPECT_EQ(comment_after("Rides"), "By hand");
}

TEST_F(DeltaEngineTest, ATableThatIsMadeAnewIsNotTheOneThatWasSyncedOrDropped) {
  settings.search.discovered = true;
  settle();
  log.create({Log::field("second", "long")});
  EXPECT_EQ(measure_lag(settings, catalog, environment).front().commits_behind, 1U);
  EXPECT_NE(CommitWait(std::nullopt).check(settings, catalog, environment), "");

  EXPECT_EQ(apply_drop(plan_drop(settings, catalog, environment), settings, catalog), "");
  EXPECT_EQ(sync().status, Status::skipped);
  log.create({Log::field("third", "long")});
  EXPECT_EQ(sync().status, Status::created);
}

TEST_F(DeltaEngineTest, LeavesIcebergsCommitPointerAlone) {
  settle();
  entry().parameters["metadata_location"] = "/lake/trips/metadata/1.json";
  log.commit();
  expect_refusal("Iceberg");
}

TEST_F(DeltaEngineTest, AFolderWithBothLogsIsHudisUnlessToldOtherwise) {
  register_as_spark("rides");
  create().commit({"city=oslo"});
  settle();
  EXPECT_THAT(partitions(), ElementsAre("oslo at city=oslo"));
  EXPECT_THAT(describe(entry("rides").columns), ElementsAre("col array<string> from deserializer"));
  EXPECT_THAT(plan_drop(settings, catalog, environment).entries,
              ElementsAre(catalog::TableName{"default", "trips"}));

  settings.formats = {delta, hudi};
  EXPECT_EQ(settle().plan.name.table, "rides");
  settings.table = "trips";
  expect_refusal("not Delta's");
  settings.formats = {hudi};
  settings.table = "rides";
  expect_refusal("not Hudi's");
}

}  // namespace
}  // namespace metasync::engine
