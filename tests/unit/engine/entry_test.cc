#include "metasync/engine/drop.h"
#include "metasync/engine/status.h"
#include "metasync/errors.h"
#include "unit/engine/fixture.h"

namespace metasync::engine {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Key;
using testing::Not;
using testing::Pair;

class Entry : public EngineTest {
 protected:
  /// "name input-format-class as.ro.table"
  Lines views() {
    Lines lines;
    for (const auto& [name, view] : catalog.entries()) {
      const std::string& input = view.table.formats.input;
      lines.push_back(std::format("{} {} {}", name.table, input.substr(input.rfind('.') + 1),
                                  view.table.serde_parameters.at("hoodie.query.as.ro.table")));
    }
    return lines;
  }

  void create_merge_on_read() {
    create({.merge_on_read = true, .partition_fields = {"city"}}).commit({"city=oslo"});
  }
};

TEST_F(Entry, IsMadeAsHudisToolMakesIt) {
  create().commit({"city=oslo"});
  settings.mapping.omit_meta_fields = true;
  settings.mapping.table_properties = {{"team", "fares"}};
  const Outcome outcome = settle();
  EXPECT_EQ(outcome.status, Status::created);
  EXPECT_EQ(outcome.counts, (Counts{.columns_added = 4, .partitions_added = 1}));
  EXPECT_EQ(entry().location, "file:/lake/trips");
  EXPECT_THAT(entry().serde_parameters,
              ElementsAre(Pair("hoodie.query.as.ro.table", "false"), Pair("path", "/lake/trips"),
                          Pair("serialization.format", "1")));
  EXPECT_THAT(
      entry().parameters,
      IsSupersetOf(catalog::Properties{
          {"team", "fares"},
          {"last_commit_time_sync", "20240101000001000"},
          {"last_commit_completion_time_sync", "20240101000002000"},
          {"spark.sql.sources.provider", "hudi"},
          {"spark.sql.sources.schema.numPartCols", "1"},
          {"spark.sql.sources.schema.partCol.0", "city"},
          {"spark.sql.sources.schema.numParts", "1"},
          {"spark.sql.sources.schema.part.0",
           R"({"type":"struct","fields":[{"name":"id","type":"string","nullable":true,"metadata":{}},)"
           R"({"name":"ts","type":"long","nullable":true,"metadata":{}},)"
           R"({"name":"fare","type":"double","nullable":true,"metadata":{}},)"
           R"({"name":"city","type":"string","nullable":true,"metadata":{}}]})"}}));
}

TEST_F(Entry, OfEachViewIsExternalAndHasAnOwner) {
  create_merge_on_read();
  settle();
  EXPECT_THAT(views(), ElementsAre("trips HoodieParquetRealtimeInputFormat false",
                                   "trips_ro HoodieParquetInputFormat true",
                                   "trips_rt HoodieParquetRealtimeInputFormat false"));
  for (const auto& [name, view] : catalog.entries()) {
    EXPECT_EQ(view.table.owner, "etl");
    EXPECT_EQ(view.table.type, "EXTERNAL_TABLE");
    EXPECT_THAT(view.table.parameters, Contains(Pair("EXTERNAL", "TRUE")));
  }
}

TEST_F(Entry, WithoutItsSuffixStaysReadOptimised) {
  create_merge_on_read();
  settings.skip_ro_suffix = true;
  settings.snapshot_with_table_name = true;
  EXPECT_THAT(settle().plan.warnings, ElementsAre(HasSubstr("--skip-ro-suffix wins")));
  EXPECT_THAT(views(), ElementsAre("trips HoodieParquetInputFormat true",
                                   "trips_rt HoodieParquetRealtimeInputFormat false"));
}

TEST_F(Entry, AndItsPartitionsFollowAChangeOfStrategy) {
  create_merge_on_read();
  settings.strategy = Strategy::real_time;
  settle();
  settings.strategy = Strategy::read_optimized;
  settle();
  EXPECT_THAT(views(), ElementsAre("trips HoodieParquetInputFormat true"));
  EXPECT_EQ(stored().partitions.at({"oslo"}).formats.input,
            "org.apache.hudi.hadoop.HoodieParquetInputFormat");
}

TEST_F(Entry, NamesTheClassesOfItsFileFormat) {
  create().commit({"city=oslo"});
  settings.mapping.pre_apache_input_format = true;
  for (const auto& [format, input] :
       catalog::Properties{{"parquet", "com.uber.hoodie.hadoop.HoodieInputFormat"},
                           {"ORC", "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat"},
                           {"HFILE", "org.apache.hudi.hadoop.HoodieHFileInputFormat"},
                           {"Lance", "org.apache.hudi.hadoop.HoodieLanceInputFormat"}}) {
    settings.mapping.base_file_format = format;
    settle();
    EXPECT_EQ(entry().formats.input, input);
  }
  settings.mapping.base_file_format = "CSV";
  expect_refusal("\"CSV\"", "--base-file-format");
}

TEST_F(Entry, OfAnotherKindOfTableStopsEveryView) {
  create_merge_on_read();
  catalog.create_table({.name = {"default", "trips"},
                        .location = "/lake/trips",
                        .columns = {{"a", "int"}},
                        .formats = {.input = "TextInputFormat"}});
  EXPECT_THAT(sync_table(settings, watched, environment),
              ElementsAre(failed_with("default.trips"), failed_with("default.trips"),
                          failed_with("not Hudi's")));
  EXPECT_EQ(watched.writes(), 0U);
  EXPECT_THROW(std::ignore = drop_entries(settings, catalog, environment), CatalogRefusal);
}

TEST_F(Entry, MovesOnlyWhenAllowed) {
  create().commit({"city=lima", "city=oslo", "city=rome"});
  settle();
  settings.base_path = "/lake/b/trips";
  expect_refusal("file:/lake/trips", "--allow-move");
  settings.policy.allow_move = true;
  EXPECT_EQ(settle().counts, Counts{.partitions_updated = 3});
  EXPECT_EQ(entry().location, "file:/lake/b/trips");
  EXPECT_EQ(entry().serde_parameters.at("path"), "/lake/b/trips");
  EXPECT_THAT(partitions(),
              ElementsAre("lima at city=lima", "oslo at city=oslo", "rome at city=rome"));
}

TEST_F(Entry, RepointedByHandGetsItsPartitionsMoved) {
  create().commit({"city=oslo"});
  settle();
  entry().location = settings.base_path = "/lake/b/trips";
  settle();
  EXPECT_EQ(stored().partitions.at({"oslo"}).location, "/lake/b/trips/city=oslo");
}

TEST_F(Entry, IsUnchangedUnderAnotherSpellingOfItsLocation) {
  create().commit({"city=oslo"});
  settings.base_path = "hdfs://nn:8020//lake/trips/";
  settle();
  EXPECT_EQ(stored().partitions.at({"oslo"}).location, "hdfs://nn:8020/lake/trips/city=oslo");
  settings.base_path = "hdfs:/lake/trips";
  EXPECT_EQ(sync().status, Status::unchanged);
}

TEST_F(Entry, KeepsTheSchemeThatWasGiven) {
  create().commit({"city=oslo"});
  settings.base_path = "s3a://pond/trips";
  settle();
  EXPECT_EQ(stored().partitions.at({"oslo"}).location, "s3a://pond/trips/city=oslo");
}

TEST_F(Entry, KeepsWhatOthersWriteEvenDuringARun) {
  create().commit({"city=oslo"});
  settle();
  entry().owner = "steward";
  entry().columns.back().comment = "In euros";
  entry().serde_parameters["theirs"] = "1";
  stored().partitions.at({"oslo"}).parameters["numRows"] = "7";
  watched.after_each([&](const auto& call) { entry().parameters[std::format("p{}", call.index)]; });
  table->set_schema(writer::avro_schema({{"id", "string"},
                                         {"ts", "long"},
                                         {"fare", "double"},
                                         {"tip", "double"},
                                         {"city", "string"}}));
  table->commit({"city=lima"});
  settings.mapping.sync_comments = true;
  EXPECT_EQ(sync().status, Status::updated);
  EXPECT_EQ(entry().owner, "steward");
  EXPECT_THAT(describe(entry().columns), Contains("fare double In euros"));
  EXPECT_THAT(entry().serde_parameters, Contains(Key("theirs")));
  EXPECT_THAT(entry().parameters, IsSupersetOf({Key("p0"), Key("p1"), Key("p2"), Key("p5")}));
  EXPECT_THAT(stored().partitions.at({"oslo"}).parameters, Contains(Pair("numRows", "7")));
}

TEST_F(Entry, LosesSparksParametersWhenTheyAreTurnedOff) {
  create().commit({"city=oslo"});
  settle();
  settings.mapping.spark_data_source = false;
  settle();
  EXPECT_THAT(entry().parameters, Not(Contains(Key(testing::StartsWith("spark.")))));
  EXPECT_THAT(entry().serde_parameters, ElementsAre(Key("serialization.format")));
}

TEST_F(Entry, IsNeverMadeToDeleteData) {
  create().commit({"city=oslo"});
  for (const auto& property :
       catalog::Properties{{"EXTERNAL", "false"}, {"external.table.purge", "TRUE"}}) {
    settings.mapping.table_properties = {property};
    expect_refusal("delete the lake");
  }
  settings.mapping.table_properties.clear();
  settle();
  entry().type = "MANAGED_TABLE";
  entry().parameters.erase("EXTERNAL");
  table->commit({"city=lima"});
  EXPECT_THAT(settle().plan.warnings, ElementsAre(HasSubstr("managed table")));
}

TEST_F(Entry, NeedsNamesThatTheCatalogCanHold) {
  create({.name = "trips-2024", .database = "Fleet"}).commit({""});
  expect_refusal("\"trips-2024\"", "--table");
  settings.table = "Trips";
  settings.policy.create_database = false;
  expect_refusal("\"fleet\" does not exist");
  settings.policy.create_database = true;
  EXPECT_EQ(settle().plan.name.text(), "fleet.trips");
}

TEST_F(Entry, RecordsOnlyACompletedCommitAsReplicated) {
  const std::string time = create().commit({"city=oslo"});
  settle();
  settings.replicated_timestamp = table->begin({"city=lima"});
  expect_refusal("--replicated-timestamp");
  settings.replicated_timestamp = time;
  settle();
  EXPECT_EQ(catalog.get_last_replicated_time(entry().name), time);
}

TEST_F(Entry, LagsByALateFinisherToo) {
  create().commit({"city=rome"});
  const std::string slow = table->begin({"city=lima"});
  const std::string last = table->commit({"city=oslo"});
  EXPECT_EQ(measure_lag(settings, catalog, environment).front().commits_behind, 2U);
  settle();
  table->set_property("hoodie.table.timeline.timezone", "UTC");
  table->finish(slow);
  now = table->clock() + std::chrono::seconds(90);
  const Lag lag = measure_lag(settings, catalog, environment).front();
  EXPECT_EQ(lag.last_synced, last);
  EXPECT_EQ(lag.commits_behind, 1U);
  EXPECT_EQ(lag.time_behind.count(), 90);
}

TEST_F(Entry, IsDroppedWithItsViewsEvenIfTheLakeIsGone) {
  create_merge_on_read();
  settle();
  entry("trips_rt").location = "/lake/another";
  lake.remove("");
  settings = {.table = "trips"};
  EXPECT_EQ(drop_entries(settings, catalog, environment).size(), 2U);
  EXPECT_THAT(views(), ElementsAre(testing::StartsWith("trips_rt ")));
}

}  // namespace
}  // namespace metasync::engine
