// A catalog that Spark SQL and Hudi's own sync write too.

#include "metasync/engine/drop.h"
#include "metasync/engine/status.h"
#include "unit/engine/fixture.h"

namespace metasync::engine {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::Not;

class SharedCatalog : public EngineTest {
 protected:
  SharedCatalog() {
    create({.merge_on_read = true, .partition_fields = {"city"}}).commit({"city=oslo"});
  }

  /// Leaves entries as another tool would, with these settings.
  void register_as(TableSettings theirs) {
    theirs.base_path = settings.base_path;
    for (const Outcome& outcome : sync_table(theirs, catalog, environment)) {
      catalog.entry(outcome.plan.name).table.parameters.erase("metasync.state");
    }
  }

  /// "database.table view partitions"
  Lines views() {
    Lines lines;
    for (const auto& [name, view] : catalog.entries()) {
      lines.push_back(std::format("{} {} {}", name.text(),
                                  view.table.formats.input.contains("Realtime") ? "rt" : "ro",
                                  view.partitions.size()));
    }
    return lines;
  }

  void rename(const std::string& from, const std::string& to) {
    const catalog::Table before = entry(from);
    catalog::Table after = before;
    after.name.table = to;
    catalog.alter_table(before, after, {});
  }

  /// As `serve` does, it remembers what it synced.
  std::vector<Outcome> follow() {
    settings.search.discovered = true;
    watched.clear();
    std::vector<Outcome> outcomes = sync_table(settings, watched, environment);
    if (!outcomes.front().is_absent) {
      settings.search.known.clear();
      for (const Outcome& outcome : outcomes) {
        settings.search.known.push_back(outcome.plan.name);
      }
      settings.search.known_commit = outcomes.front().last_commit_key;
    }
    return outcomes;
  }

  void alter_table(const std::string& column) {
    const std::string file = ".hoodie/timeline/20250101000000000_20250101000000001.commit";
    lake.write(
        file,
        std::format(R"({{"operationType":"ALTER_SCHEMA","extraMetadata":{{"schema":{:?}}}}})",
                    writer::avro_schema({{"id", "string"},
                                         {"ts", "long"},
                                         {"fare", "double"},
                                         {column, "int"},
                                         {"city", "string"}})),
        std::chrono::floor<std::chrono::milliseconds>(now));
  }
};

TEST_F(SharedCatalog, ATableIsFoundUnderAnotherNameAndGetsNoOther) {
  register_as({.database = "crm", .table = "customers", .strategy = Strategy::real_time});
  settings.database = "sales";
  settings.search.database_is_template = true;
  table->commit({"city=lima"});
  settle();
  EXPECT_THAT(views(), ElementsAre("crm.customers rt 2"));
  EXPECT_EQ(measure_lag(settings, catalog, environment).front().name.text(), "crm.customers");
}

TEST_F(SharedCatalog, ADatabaseThatIsGivenConfinesTheSearch) {
  register_as({.database = "crm", .table = "customers", .strategy = Strategy::real_time});
  settings.database = "sales";
  settle();
  EXPECT_EQ(views().size(), 4U);
}

TEST_F(SharedCatalog, EachEntryStaysTheViewThatItIs) {
  register_as({.skip_ro_suffix = true});
  settle();
  table->commit({"city=lima"});
  sync();
  EXPECT_THAT(watched.calls(), Not(Contains("list_locations")));
  EXPECT_THAT(views(), ElementsAre("default.trips ro 2", "default.trips_rt rt 2"));
}

TEST_F(SharedCatalog, ARenameLeavesNoEntryStale) {
  settle();
  table->set_property("hoodie.table.name", "rides");
  rename("trips", "rides");
  settle();
  table->commit({"city=lima"});
  settle();
  EXPECT_THAT(views(),
              ElementsAre("default.rides rt 2", "default.trips_ro ro 2", "default.trips_rt rt 2"));
}

TEST_F(SharedCatalog, ADroppedEntryOfAListedTableIsMadeAgain) {
  settle();
  catalog.drop_table({"default", "trips_ro"});
  catalog.drop_table({"default", "trips_rt"});
  settle();
  EXPECT_EQ(views().size(), 3U);
}

TEST_F(SharedCatalog, ADroppedEntryUnderARootStaysAwayUntilTheNextCommit) {
  follow();
  catalog.drop_table({"default", "trips"});
  EXPECT_TRUE(follow().back().is_absent);
  settings.search = {};  // A restart.
  EXPECT_EQ(follow().back().status, Status::skipped);
  EXPECT_EQ(views().size(), 2U);
  table->commit({"city=lima"});
  EXPECT_EQ(follow().back().status, Status::created);
  EXPECT_THAT(catalog.get_database_parameters("default"), testing::IsEmpty());
}

TEST_F(SharedCatalog, AnEntryOfAnotherDatabaseThatDropRemovedStaysAway) {
  register_as({.database = "crm", .table = "customers", .strategy = Strategy::real_time});
  EXPECT_EQ(drop_entries(settings, catalog, environment).size(), 1U);
  EXPECT_TRUE(follow().front().is_absent);
}

TEST_F(SharedCatalog, ViewsThatHudisSyncAddsLaterAreFollowed) {
  register_as({.strategy = Strategy::real_time, .mapping = {.spark_version = "3.5.5"}});
  follow();
  register_as({.table = "trips", .snapshot_with_table_name = false});
  table->commit({"city=lima"});
  follow();
  EXPECT_THAT(views(),
              ElementsAre("default.trips rt 2", "default.trips_ro ro 2", "default.trips_rt rt 2"));
}

TEST_F(SharedCatalog, ACommitUnderARootSearchesNothing) {
  register_as({.database = "crm", .table = "customers", .strategy = Strategy::real_time});
  follow();
  table->commit({"city=lima"});
  follow();
  EXPECT_EQ(watched.calls().size(), 7U);
}

TEST_F(SharedCatalog, APartitionThatSparkAddsStaysWhileItIsEmpty) {
  register_as({.strategy = Strategy::real_time, .mapping = {.spark_version = "3.5.5"}});
  lake.write("city=soon/.hoodie_partition_metadata", "");
  lake.make_folder("city=never");
  table->rollback(table->commit({"city=undone"}));
  for (const std::string city : {"soon", "never", "undone"}) {
    catalog.add_partitions_to_table(entry().name,
                                    std::vector<catalog::Partition>{{{city}, "city=" + city}});
  }
  settle();
  EXPECT_THAT(partitions(), ElementsAre("oslo at city=oslo", "soon at city=soon"));
}

TEST_F(SharedCatalog, AColumnThatSparkAddedOutlastsATruncate) {
  alter_table("tip");
  register_as({.strategy = Strategy::real_time, .mapping = {.spark_version = "3.5.5"}});
  lake.remove("");
  create({.merge_on_read = true, .partition_fields = {"city"}});
  settle();
  EXPECT_THAT(describe(entry().columns), Contains("tip int"));
  EXPECT_THAT(partitions(), ElementsAre());
}

TEST_F(SharedCatalog, ATableThatIsBeingPurgedGetsNoEntryAtOnce) {
  follow();
  for (const char* name : {"trips", "trips_ro", "trips_rt"}) {
    catalog.drop_table({"default", name});
  }
  lake.remove(".hoodie/timeline");
  settings.policy.ddl_grace = 10s;
  settings.search.missing_since = now;
  for (const bool discovered : {false, true}) {
    settings.search.discovered = discovered;
    EXPECT_EQ(sync_table(settings, catalog, environment).back().waits_until, now + 10s);
    EXPECT_THAT(views(), testing::IsEmpty());
  }
  now += 10s;
  EXPECT_EQ(follow().back().status, Status::created);
}

TEST_F(SharedCatalog, ATableThatIsDeletedWhileItIsReadGetsNoEntry) {
  environment.before_full_scan = [&] { lake.remove(".hoodie/hoodie.properties"); };
  EXPECT_THAT(sync_table(settings, catalog, environment).back(), failed_with("not a Hudi table"));
  EXPECT_THAT(views(), testing::IsEmpty());
}

TEST_F(SharedCatalog, ANewTableWaitsForItsWritersEntry) {
  lake.remove("");
  const std::string write = create().begin({"city=oslo"});
  settings.policy.ddl_grace = 10s;
  now = table->clock() + 1h;
  EXPECT_EQ(sync().waits_until, now + 10s);
  table->set_clock(std::chrono::floor<std::chrono::milliseconds>(now));
  table->finish(write);
  now = table->clock();
  const Outcome waiting = sync();
  EXPECT_TRUE(waiting.is_absent);
  EXPECT_EQ(watched.writes(), 0U);
  now = waiting.waits_until.value_or(now);
  EXPECT_EQ(settle().status, Status::created);
}

TEST_F(SharedCatalog, ASearchThatBeganDuringTheGraceIsMadeAgain) {
  settings.policy.ddl_grace = 10s;
  settings.search.not_before = now = table->clock();
  const auto end_of_grace = sync().waits_until;
  ASSERT_TRUE(end_of_grace.has_value());
  now += 1min;
  EXPECT_EQ(sync().waits_until, end_of_grace);
  settings.search.not_before = now;
  EXPECT_EQ(settle().status, Status::created);
}

TEST_F(SharedCatalog, AlterTableGetsTimeToChangeTheEntryWhilePartitionsDoNotWait) {
  settle();
  settings.policy.ddl_grace = 10s;
  alter_table("tip");
  EXPECT_EQ(sync().waits_until, now + 10s);
  EXPECT_EQ(watched.writes(), 0U);

  table->set_clock(std::chrono::sys_days(2025y / 1 / 2));
  table->commit({"city=lima"}, {.recorded_schema = ""});
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(sync().waits_until, now + 10s);
    EXPECT_EQ(partitions().size(), 2U);
    EXPECT_THAT(describe(entry().columns), Not(Contains("tip int")));
  }
  now += 10s;
  settle();
  EXPECT_THAT(describe(entry().columns), Contains("tip int"));
}

}  // namespace
}  // namespace metasync::engine
