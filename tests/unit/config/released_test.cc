// Config files keep their meaning. released/ has those of the last release, which are never edited:
// its conf/, the examples in its manual, and what its `discover` printed.

#include <format>

#include "fixture.h"
#include "metasync/text.h"

namespace metasync::config {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;
using testing::Pair;

class Released : public ConfigTest {
 protected:
  Config read(const std::string& name) {
    sources.file = SOURCE_FOLDER "/tests/unit/config/released/" + name;
    Config config = load(sources);
    EXPECT_THAT(config.notices, IsEmpty());
    EXPECT_THAT(config.warnings, IsEmpty());
    return config;
  }

  /// Each job's folder, name and catalog.
  static std::vector<std::string> outline(const Config& config) {
    std::vector<std::string> lines;
    for (const Job* job : config.all_jobs()) {
      lines.push_back(std::format("{}{} {}.{} {} {}", job->table.base_path, job->discovery.root,
                                  job->table.database, job->table.table,
                                  catalog::mode_of(*job->endpoint),
                                  text::join(job->endpoint->metastore_uris, ",")));
    }
    return lines;
  }
};

TEST_F(Released, ListOfTables) {
  const Config config = read("tables.yaml");
  const std::string to =
      " hms thrift://metastore-a.example.com:9083,thrift://metastore-b.example.com:9083";
  ASSERT_THAT(outline(config),
              ElementsAre("/lake/sales/trips sales." + to, "/lake/sales/fares_v2 sales.fares" + to,
                          "/lake/ops/meters ops." + to));
  const engine::TableSettings& fares = config.jobs[1].table;
  EXPECT_EQ(fares.strategy, engine::Strategy::read_optimized);
  EXPECT_THAT(fares.mapping.table_properties, ElementsAre(Pair("team", "pricing")));
  const engine::MappingSettings& meters = config.jobs[2].table.mapping;
  EXPECT_THAT(meters.partitions.fields, ElementsAre("site", "day"));
  EXPECT_EQ(meters.partitions.pattern, R"(([a-z]+)/(\d{4}-\d{2}-\d{2}))");
  EXPECT_EQ(meters.support_timestamp, true);
  EXPECT_EQ(meters.sync_comments, true);
}

TEST_F(Released, Properties) {
  const Config config = read("table.properties");
  ASSERT_THAT(outline(config),
              ElementsAre("/lake/sales/trips sales.trips hms thrift://metastore.example.com:9083"));
  EXPECT_EQ(config.jobs[0].table.mapping.sync_comments, true);
  EXPECT_EQ(config.jobs[0].endpoint->call_timeout, std::chrono::seconds(60));

  const ServiceSettings service = read("manual-callbacks.properties").process.service;
  EXPECT_EQ(service.http.token, "THE-TOKEN");
  EXPECT_THAT(service.kafka.brokers, ElementsAre("kafka:9092"));
  EXPECT_THAT(service.kafka.topics, ElementsAre("hudi-commits"));
}

TEST_F(Released, Service) {
  const Config config = read("service.yaml");
  ASSERT_THAT(outline(config),
              ElementsAre("/lake {parent}.{folder} hms thrift://metastore.example.com:9083"));
  const Job& root = config.roots[0];
  EXPECT_THAT(root.discovery.exclude, ElementsAre("tmp", "*_backup"));
  EXPECT_EQ(root.schedule.interval, std::chrono::seconds(30));
  EXPECT_EQ(root.table.policy.verify_interval, std::chrono::hours(24));
  EXPECT_TRUE(root.table.policy.repair);
  EXPECT_THAT(config.process.service.http.listen, FieldsAre("127.0.0.1", 8080));
  EXPECT_TRUE(config.process.json_log);

  EXPECT_THAT(outline(read("kubernetes.yaml")),
              ElementsAre("/lake {parent}.{folder} hms thrift://hive-metastore:9083"));
  EXPECT_THAT(read("manual-kafka.yaml").process.service.kafka,
              FieldsAre(ElementsAre("kafka:9092"), ElementsAre("hudi-commits"), "metasync",
                        ElementsAre(Pair("security.protocol", "SSL"))));
}

TEST_F(Released, ExamplesOfTheManual) {
  const Config tables = read("manual-tables.yaml");
  const std::string to = " hms thrift://metastore-a:9083,thrift://metastore-b:9083";
  ASSERT_THAT(outline(tables),
              ElementsAre("/lake/trips sales." + to, "/lake/fares_v2 sales.fares" + to,
                          "/lake/old sales." + to));
  EXPECT_TRUE(tables.jobs[1].table.skip_ro_suffix);
  EXPECT_FALSE(tables.jobs[2].enabled);

  const Config roots = read("manual-roots.yaml");
  ASSERT_THAT(outline(roots), ElementsAre("/lake {parent}.{folder} hms "));
  EXPECT_THAT(roots.roots[0].discovery,
              FieldsAre("/lake", false, IsEmpty(), ElementsAre("sales", "ops/**/meters_*"),
                        ElementsAre("tmp"), 6));

  const Config catalogs = read("manual-catalogs.yaml");
  ASSERT_THAT(outline(catalogs), ElementsAre(" . hms thrift://metastore:9083",
                                             " mirror. hms thrift://standby:9083", " . glue "));
  EXPECT_EQ(catalogs.jobs[1].target, "standby");

  EXPECT_THAT(read("manual-locations.yaml").jobs.at(0).table.location_map,
              ElementsAre(FieldsAre("/data", "hdfs://nn:8020/warehouse"),
                          FieldsAre("/mnt/pond", "s3a://pond")));
}

TEST_F(Released, OutputOfDiscover) {
  const Config one = read("discovered.yaml");
  const std::string to = " hms thrift://metastore:9083";
  ASSERT_THAT(outline(one),
              ElementsAre("/lake/ops/broken ." + to, "/lake/sales/fares default.fares" + to,
                          "/lake/sales/trips default.trips" + to));
  EXPECT_EQ(one.jobs[2].endpoint->catalog_name, "spark");

  const Config several = read("discovered-catalogs.yaml");
  const std::string trips = "/lake/sales/trips sales.trips ";
  ASSERT_THAT(outline(several), ElementsAre(trips + "jdbc ", trips + "glue ", trips + "datahub "));
  EXPECT_EQ(several.jobs[0].endpoint->jdbc_url, "jdbc:hive2://hive:10000");
  EXPECT_EQ(several.jobs[1].endpoint->glue.region, "eu-west-1");
  EXPECT_EQ(several.jobs[1].endpoint->glue.catalog_id, "012345678901");
  EXPECT_EQ(several.jobs[2].endpoint->datahub.url, "https://gms.example.com");
  EXPECT_EQ(several.jobs[2].endpoint->datahub.environment, "PROD");
}

}  // namespace
}  // namespace metasync::config
