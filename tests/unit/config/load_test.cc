// The settings, and the order of their sources.

#include <set>
#include <sstream>

#include "fixture.h"

namespace metasync::config {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

using Load = ConfigTest;

TEST(Settings, HaveDistinctSpellings) {
  std::set<std::string> seen;
  for (const Setting& setting : settings()) {
    const std::string flag = setting.flag.empty() ? "" : "--" + std::string(setting.flag);
    for (const std::string_view spelling : {setting.name, std::string_view(flag), setting.key,
                                            setting.aliases[0], setting.aliases[1]}) {
      EXPECT_TRUE(spelling.empty() || seen.emplace(spelling).second) << spelling;
    }
  }
}

TEST(Settings, MatchTheManual) {
  std::ostringstream page;
  page << std::ifstream(SOURCE_FOLDER "/docs/settings.md").rdbuf();
  EXPECT_EQ(page.str(), settings_page()) << "Run: metasync help settings > docs/settings.md";
}

TEST_F(Load, LeavesToTheTableWhatIsNotGiven) {
  const engine::TableSettings got = table();
  EXPECT_EQ(got.database, "");
  EXPECT_EQ(got.mapping.support_timestamp, std::nullopt);
  EXPECT_EQ(got.mapping.sync_comments, std::nullopt);
  EXPECT_EQ(got.mapping.partitions.decode, std::nullopt);
  EXPECT_EQ(got.lease, seconds(300));
  EXPECT_NE(got.owner, "");
  EXPECT_THAT(endpoint().metastore_uris, IsEmpty());
}

TEST_F(Load, ReadsEveryKeyOfHudisSync) {
  file("all.properties", R"(
hoodie.datasource.meta.sync.base.path=/lake/trips
hoodie.datasource.hive_sync.database=sales
hoodie.datasource.hive_sync.table=trips
hoodie.datasource.hive_sync.base_file_format=ORC
hoodie.datasource.hive_sync.partition_fields=city, day
hoodie.datasource.hive_sync.partition_extractor_class=org.apache.hudi.hive.NonPartitionedExtractor
hoodie.meta.sync.decode_partition=true
hoodie.datasource.write.hive_style_partitioning=false
hoodie.datasource.meta_sync.condition.sync=true
hoodie.meta_sync.spark.version=3.5.1
hoodie.meta.sync.incremental=false
hoodie.meta.sync.no_partition_metadata=true
hoodie.datasource.hive_sync.mode=jdbc
hoodie.datasource.hive_sync.jdbcurl=jdbc:hive2://server.invalid:10000
hoodie.datasource.hive_sync.username=etl
hoodie.datasource.hive_sync.password=hunter2
hoodie.datasource.hive_sync.metastore.uris=thrift://a.invalid:1,thrift://b.invalid:2
hoodie.datasource.hive_sync.auto_create_database=false
hoodie.datasource.hive_sync.skip_ro_suffix=true
hoodie.datasource.hive_sync.table.strategy=rt
hoodie.datasource.hive_sync.table_properties=a=1\nb = x=y
hoodie.datasource.hive_sync.serde_properties=c=
hoodie.datasource.hive_sync.support_timestamp=true
hoodie.datasource.hive_sync.create_managed_table=false
hoodie.datasource.hive_sync.omit_metadata_fields=true
hoodie.datasource.hive_sync.batch_num=50
hoodie.datasource.hive_sync.sync_as_datasource=false
hoodie.datasource.hive_sync.schema_string_length_thresh=200
hoodie.datasource.hive_sync.sync_comment=true
hoodie.datasource.hive_sync.use_pre_apache_input_format=true
hoodie.meta.sync.sync_snapshot_with_table_name=false
hoodie.datasource.hive_sync.recreate_table_on_error=true
hoodie.meta.sync.force.recreate.table=true
hoodie.meta_sync.global.replicate.timestamp=20240101000000000
)");
  const engine::TableSettings got = table();
  EXPECT_THAT((std::array{got.base_path, got.database, got.table, got.replicated_timestamp,
                          got.mapping.base_file_format, got.mapping.spark_version,
                          got.mapping.partitions.extractor_class}),
              ElementsAre("/lake/trips", "sales", "trips", "20240101000000000", "ORC", "3.5.1",
                          "org.apache.hudi.hive.NonPartitionedExtractor"));
  EXPECT_THAT(got.mapping.partitions.fields, ElementsAre("city", "day"));
  EXPECT_THAT((std::array{got.mapping.partitions.decode, got.mapping.partitions.hive_style,
                          got.mapping.support_timestamp, got.snapshot_with_table_name}),
              ElementsAre(true, false, true, false));
  EXPECT_THAT((std::array{got.policy.conditional, got.policy.full, got.policy.recreate_on_error,
                          got.policy.force_recreate, got.mapping.partitions.skip,
                          got.skip_ro_suffix, got.mapping.omit_meta_fields,
                          got.mapping.sync_comments == true, got.mapping.pre_apache_input_format}),
              testing::Each(true));
  EXPECT_FALSE(got.policy.create_database);
  EXPECT_FALSE(got.mapping.spark_data_source);
  EXPECT_EQ(got.strategy, engine::Strategy::real_time);
  EXPECT_EQ(got.batch_size, 50);
  EXPECT_EQ(got.mapping.spark_schema_part_length, 200);
  EXPECT_THAT(got.mapping.table_properties, ElementsAre(Pair("a", "1"), Pair("b", "x=y")));
  EXPECT_THAT(got.mapping.serde_properties, ElementsAre(Pair("c", "")));

  const catalog::Endpoint where = endpoint();
  EXPECT_THAT((std::array{where.mode, where.jdbc_url, where.user, where.password}),
              ElementsAre("jdbc", "jdbc:hive2://server.invalid:10000", "etl", "hunter2"));
  EXPECT_THAT(where.metastore_uris, ElementsAre("thrift://a.invalid:1", "thrift://b.invalid:2"));
  EXPECT_THAT(load(sources).notices, IsEmpty());
}

TEST_F(Load, EachSourceBeatsTheOneBelow) {
  hive_site("<configuration><property name='hive.metastore.uris' value='site'/></configuration>");
  EXPECT_THAT(endpoint().metastore_uris, ElementsAre("site"));
  file("a.yaml", "catalog: {uris: shared}");
  EXPECT_THAT(endpoint().metastore_uris, ElementsAre("shared"));
  file("a.yaml", "tables: [{base_path: /t, uris: table}]\ncatalog: {uris: shared}");
  EXPECT_THAT(endpoint().metastore_uris, ElementsAre("table"));
  variables["METASYNC_METASTORE_URIS"] = "variable";
  EXPECT_THAT(endpoint().metastore_uris, ElementsAre("variable"));
  sources.hoodie_conf = {"hoodie.datasource.hive_sync.metastore.uris=conf"};
  EXPECT_THAT(endpoint().metastore_uris, ElementsAre("conf"));
  flag("metastore-uris", "flag");
  EXPECT_THAT(endpoint().metastore_uris, ElementsAre("flag"));
}

TEST_F(Load, InfersAsHudiDoes) {
  sources.hoodie_conf = {"hoodie.datasource.write.table.name=written"};
  EXPECT_EQ(table().table, "written");
  sources.hoodie_conf.emplace_back("hoodie.table.name=named");
  file("a.properties", "hoodie.table.name=lower");
  EXPECT_EQ(table().table, "named");
  file("a.properties", "hoodie.datasource.hive_sync.table=synced");
  EXPECT_EQ(table().table, "synced");
}

TEST_F(Load, AnEmptyFlagThatNarrowsARunIsAnError) {
  for (const std::string name : {"base-path", "database", "table", "root", "include", "shard",
                                 "targets", "glue-table", "database-name"}) {
    for (const char* value : {"", " ", R"("")"}) {
      sources.flags.clear();
      flag(name, value);
      EXPECT_THAT(error(), HasSubstr("--" + name + " is empty."));
    }
  }
}

TEST_F(Load, AnEmptyNameIsAnErrorFromAnySource) {
  variables["METASYNC_BASE_PATH"] = "";
  EXPECT_THAT(error(), HasSubstr("METASYNC_BASE_PATH is empty."));
  variables.clear();
  sources.hoodie_conf = {"hoodie.datasource.meta.sync.base.path="};
  EXPECT_THAT(error(), HasSubstr("--hoodie-conf: hoodie.datasource.meta.sync.base.path is empty."));
  sources.hoodie_conf.clear();
  for (const char* content : {"defaults: {database: ''}", "tables: [{base_path: /a, table: }]",
                              "discover: {root: /a, database: ''}", "hive_sync.db=",
                              "hoodie.datasource.hive_sync.table=  ", "metasync.table="}) {
    file("config", content);
    EXPECT_THAT(error(), testing::ContainsRegex("^config:1: .* is empty")) << content;
  }
  flag("table", "above");
  EXPECT_EQ(table().table, "above");
}

TEST_F(Load, AnEmptyKeyOnTheCommandLineDoesNotSelectEveryTable) {
  for (const std::string key : {"hoodie.base.path", "hoodie.table.name", "metasync.include"}) {
    sources.hoodie_conf = {key + "="};
    EXPECT_THAT(error(), HasSubstr("--hoodie-conf: " + key + " is empty."));
  }
}

TEST_F(Load, AMisspeltVariableIsAnError) {
  for (const std::string name : {"METASYNC_DATABSE", "METASYNC_DATABAES", "METASYNC_DATABASES"}) {
    variables = {{name, "sales"}};
    EXPECT_EQ(error(), "There is no variable \"" + name + "\". Did you mean METASYNC_DATABASE?");
  }
  variables = {{"METASYNC_PORT", "tcp://10.0.0.1:8080"},
               {"METASYNC_SERVICE_HOST", "10.0.0.1"},
               {"METASYNC_MODULE_PATH", "/lib"},
               {"METASYNC_DATABASE", "sales"}};
  EXPECT_EQ(table().database, "sales");
}

TEST_F(Load, AFlagForAnotherBackEndIsNoticed) {
  flag("glue-database", "sales");
  EXPECT_THAT(load(sources).notices, ElementsAre(HasSubstr("--glue-database is ignored")));
  flag("sync-mode", "glue");
  EXPECT_THAT(load(sources).notices, ElementsAre());
}

TEST_F(Load, WhatHudiLeavesEmptyIsNotGiven) {
  file("a.properties",
       "hoodie.database.name=\nhoodie.datasource.meta.sync.base.path=\nhoodie.base.path=/t\n"
       "hoodie.datasource.hive_sync.partition_fields=");
  EXPECT_EQ(table().base_path, "/t");
  EXPECT_EQ(table().database, "");
}

TEST_F(Load, RepeatedListFlagsAddUp) {
  flag("partitioned-by", "a,b");
  flag("partitioned-by", "c");
  flag("table-properties", "x=1");
  flag("table-properties", "y=2");
  flag("database", "first");
  flag("database", "second");
  EXPECT_THAT(table().mapping.partitions.fields, ElementsAre("a", "b", "c"));
  EXPECT_THAT(table().mapping.table_properties, ElementsAre(Pair("x", "1"), Pair("y", "2")));
  EXPECT_EQ(table().database, "second");
}

TEST_F(Load, KeepsTheLeaseAboveTwoCalls) {
  flag("call-timeout", "10 min");
  EXPECT_EQ(table().lease, seconds(1260));
  flag("lease", "30");
  EXPECT_EQ(table().lease, seconds(30));
  EXPECT_THAT(load(sources).notices, ElementsAre(HasSubstr("less than twice the call timeout")));
}

TEST_F(Load, ReadsTimes) {
  const std::map<std::string, int> cases{{"250ms", 250},        {"2", 2000},
                                         {"1.5S", 1500},        {"2m", 120'000},
                                         {"1 hour", 3'600'000}, {"3 seconds", 3000}};
  for (const auto& [text, want] : cases) {
    flag("connect-timeout", text);
    EXPECT_EQ(endpoint().connect_timeout, milliseconds(want)) << text;
  }
}

TEST_F(Load, NamesTheOwner) {
  variables["HADOOP_USER_NAME"] = "etl";
  EXPECT_EQ(table().owner, "etl");
  EXPECT_EQ(endpoint().hadoop_user, "etl");
}

TEST_F(Load, ChoosesThriftWhenJdbcIsSwitchedOff) {
  flag("use-jdbc", "false");
  EXPECT_EQ(endpoint().mode, "hms");
  flag("sync-mode", "hiveql");
  EXPECT_EQ(endpoint().mode, "hiveql");
}

TEST_F(Load, GivesANoticeForWhatHasNoEffect) {
  flag("ignore-exceptions");
  flag("bucket-sync", "false");
  sources.hoodie_conf = {"hoodie.metadata.enable=true", "hoodie.upsert.shuffle.parallelism=2",
                         "bootstrap.servers=x", "hoodie.datasource.hive_sync.from_tomorrow=2"};
  EXPECT_THAT(
      load(sources).notices,
      ElementsAre(
          "--ignore-exceptions is ignored. A failed sync is always reported, with exit code 1.",
          R"(--hoodie-conf: the unknown key "hoodie.datasource.hive_sync.from_tomorrow" is )"
          "ignored."));
}

TEST_F(Load, RefusesBadValues) {
  struct Case {
    std::string flag, value, want;
  };
  const std::vector<Case> cases = {
      {"managed-table", "true", "--managed-table is refused. Anyone's DROP TABLE would delete"},
      {"full", "maybe", R"(--full: "maybe" is not true or false.)"},
      {"batch-sync-num", "0", R"("0" is not a whole number from 1 to 2147483647.)"},
      {"retries", "99999999999999999999", "is not a whole number"},
      {"sync-strategy", "both", R"("both" is not one of ALL, RO, RT.)"},
      {"call-timeout", "0", "is not a time above zero"},
      {"call-timeout", "nan", "such as 500ms, 30s or 5m"},
      {"call-timeout", "5 fortnights", "such as 500ms, 30s or 5m"},
      {"table-properties", "a=1\nb", "entry 2 is not key=value"},
  };
  for (const Case& c : cases) {
    sources.flags.clear();
    flag(c.flag, c.value);
    EXPECT_THAT(error(), HasSubstr(c.want));
  }
}

TEST_F(Load, ABasePathPicksOneOfSeveralTables) {
  file("a.yaml", "tables: [{base_path: /a, table: first}, {base_path: /b, table: second}]");
  flag("base-path", "file:/b/");
  EXPECT_EQ(load(sources).jobs.size(), 1);
  EXPECT_EQ(table().table, "second");
  flag("base-path", "/c");
  EXPECT_EQ(error(), "--base-path: none of the tables in a.yaml has this base path.");
}

TEST_F(Load, ANameSelectsAmongManyTablesAndRenamesOne) {
  flag("table", "trips");
  for (const char* many : {"tables: [/a, /b]", "discover: {root: /}"}) {
    file("a.yaml", many);
    const Config config = load(sources);
    EXPECT_EQ(config.selected_table, "trips");
    EXPECT_EQ(config.all_jobs().front()->table.table, "");
  }
  flag("base-path", "/b");
  EXPECT_EQ(load(sources).selected_table, "");
  EXPECT_EQ(table().table, "trips");
  sources.flags.clear();
  flag("glue-table", "trips");
  EXPECT_THAT(error(), HasSubstr("--glue-table would give one name to many tables"));
}

TEST_F(Load, APatternNeedsARoot) {
  file("a.yaml", "tables: [/a, /b]");
  flag("include", "a");
  EXPECT_THAT(error(), HasSubstr("--include is for the tables under a root"));
}

TEST_F(Load, TablesWithOtherSecurityShareNoConnection) {
  file("t.yaml",
       "tables: [{base_path: /a, hoodie: {hive.metastore.use.SSL: true}}, {base_path: /b, ssl: "
       "true}]");
  const std::vector<Job> jobs = load(sources).jobs;
  EXPECT_NE(jobs.at(0).endpoint, jobs.at(1).endpoint);
}

TEST_F(Load, TheHigherOfCronAndIntervalCounts) {
  file("t.yaml",
       "defaults: {cron: '@daily'}\n"
       "tables: [base_path: /a, {base_path: /b, interval: 1s}]");
  EXPECT_TRUE(load(sources).jobs.at(0).schedule.cron);
  EXPECT_FALSE(load(sources).jobs.at(1).schedule.cron);
  flag("interval", "2s");
  EXPECT_FALSE(load(sources).jobs.at(0).schedule.cron);
}

TEST_F(Load, PrintedTablesKeepTheirOwnCatalogs) {
  file("t.yaml",
       "catalog: {uris: 'thrift://a'}\n"
       "tables: [base_path: /a, {base_path: /b, sync_mode: jdbc, jdbc_url: 'postgresql://u:p@b'}]");
  file("printed.yaml", tables_yaml(load(sources).jobs));
  const std::vector<Job> jobs = load(sources).jobs;
  EXPECT_EQ(jobs.at(0).endpoint->metastore_uris.at(0), "thrift://a");
  EXPECT_EQ(jobs.at(0).endpoint->jdbc_url, "");
  EXPECT_EQ(jobs.at(1).endpoint->mode, "jdbc");
  EXPECT_EQ(jobs.at(1).endpoint->jdbc_url, "postgresql://u:***@b");
}

TEST_F(Load, TheExamplesLoadWithNoNotice) {
  for (const auto& [name, tables] : {std::pair{"tables.yaml", 3U}, {"table.properties", 1U}}) {
    sources.file = SOURCE_FOLDER "/conf/" + std::string(name);
    EXPECT_EQ(load(sources).jobs.size(), tables);
    EXPECT_THAT(load(sources).notices, IsEmpty());
  }
}

}  // namespace
}  // namespace metasync::config
