// The config that `discover` prints.

#include <format>
#include <set>

#include "fixture.h"

namespace metasync::config {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

class Printed : public ConfigTest {
 protected:
  /// Prints the jobs, and makes that text the only source.
  std::string print() {
    const Config config = load(sources);
    std::vector<Job> jobs;
    for (const Job* job : config.all_jobs()) {
      jobs.push_back(*job);
    }
    const std::string text = tables_yaml(jobs);
    sources.flags.clear();
    sources.hoodie_conf.clear();
    variables.clear();
    file("printed.yaml", text);
    return text;
  }
};

std::string sample_for(const Setting& setting) {
  const std::map<std::string_view, std::string> particular{{"sync_strategy", "RO"},
                                                           {"sync_mode", "hms"},
                                                           {"formats", "delta"},
                                                           {"sasl_qop", "auth"},
                                                           {"metastore_transport", "http"},
                                                           {"metastore_discovery", "zookeeper"},
                                                           {"cron", "1 * * * *"},
                                                           {"shard", "0/2"},
                                                           {"listen", "localhost:1"},
                                                           {"glue_resource_tags", "a:b"},
                                                           {"location_map", "/a=/b"},
                                                           {"create", "false"},
                                                           {"webhook_url", "https://hunter2"}};
  if (particular.contains(setting.name)) {
    return particular.at(setting.name);
  }
  switch (setting.kind) {
    case Kind::boolean:
      return "true";
    case Kind::properties:
      return "a=b";
    case Kind::secret:
      return "hunter2";
    default:
      return "7";
  }
}

TEST_F(Printed, KeepsEverySettingButTheSecrets) {
  const std::set<std::string_view> replaced{"base_path",         "enabled",       "targets",
                                            "sync_tool_classes", "glue_database", "glue_table",
                                            "datahub_database",  "datahub_table"};
  for (const Setting& setting : settings()) {
    if (setting.support != Support::honoured || setting.group == Group::discovery ||
        setting.group == Group::program || replaced.contains(setting.name)) {
      continue;
    }
    SCOPED_TRACE(setting.name);
    file("a.yaml", "{base_path: /t, uris: thrift://a.invalid}");
    variables[variable(setting)] = sample_for(setting);
    const std::string text = print();
    if (setting.kind == Kind::secret) {
      EXPECT_THAT(text, HasSubstr(std::format("#   {} ({})\n", setting.name, variable(setting))));
      EXPECT_THAT(text, Not(HasSubstr("hunter2")));
    } else {
      const std::string_view name = setting.name;
      const bool is_short = name == "sync_mode" || name == "metastore_uris" || name == "jdbc_url";
      EXPECT_THAT(
          text, HasSubstr(std::format(" {}:", is_short ? name.substr(name.find('_') + 1) : name)));
      EXPECT_EQ(print(), text);
    }
  }
}

TEST_F(Printed, ReachesTheCatalogInTheSameWay) {
  file("a.yaml", R"(
catalog: {uris: 'thrift://a', keytab: /k, hive.metastore.use.SSL: true}
defaults: {table_properties: {team: 'null', api_key: hunter2}, cron: '@daily'}
serve: {log_format: json, kafka_properties: {sasl.password: hunter2, security.protocol: ssl}}
tables: [/a, {base_path: /b, sasl_qop: auth-conf, interval: 1s}]
)");
  flag("ssl-trust-store", "/my certs/ca.pem");
  flag("location-map", "/mnt/secret=1=s3a://pond");
  flag("log-level", "debug");
  EXPECT_THAT(print(), testing::AllOf(HasSubstr("#   \"api_key\" in table_properties\n"),
                                      Not(HasSubstr("hunter2")), Not(HasSubstr("***"))));
  const Config config = load(sources);
  for (const Job& job : config.jobs) {
    EXPECT_EQ(job.endpoint->security.keytab, "/k");
    EXPECT_EQ(job.endpoint->security.trust_store, "/my certs/ca.pem");
    EXPECT_EQ(job.endpoint->metastore_security.tls, true);
    EXPECT_THAT(job.table.location_map,
                ElementsAre(testing::FieldsAre("/mnt/secret=1", "s3a://pond")));
    EXPECT_THAT(job.table.mapping.table_properties, ElementsAre(Pair("team", "null")));
  }
  EXPECT_NE(config.jobs.at(0).endpoint->security.protections,
            config.jobs.at(1).endpoint->security.protections);
  EXPECT_TRUE(config.jobs.at(0).schedule.cron);
  EXPECT_FALSE(config.jobs.at(1).schedule.cron);
  EXPECT_THAT(config.process.service.kafka.properties,
              ElementsAre(Pair("security.protocol", "ssl")));
  EXPECT_TRUE(config.process.json_log);
  EXPECT_EQ(config.process.log_level, LogLevel::info);
}

TEST_F(Printed, KeepsAListOfCatalogs) {
  const auto places = [&] {
    std::vector<std::string> all;
    const Config config = load(sources);
    for (const Job* job : config.all_jobs()) {
      all.push_back(std::format("{} {} {} {}", job->table.base_path, job->target,
                                job->endpoint->mode, job->table.database));
    }
    return all;
  };
  const std::string catalogs =
      "catalog: [{uris: 'thrift://a'}, {name: standby, mode: hiveql, url: 'jdbc:hive2://b', "
      "database: mirror}]\n";
  file("a.yaml", catalogs + "tables: [/a, /b]");
  print();
  EXPECT_THAT(places(), ElementsAre("/a hms hms ", "/a standby hiveql mirror", "/b hms hms ",
                                    "/b standby hiveql mirror"));
  file("a.yaml", catalogs + "tables: [/a, {base_path: /b, database: own}]");
  print();
  EXPECT_THAT(places(),
              ElementsAre("/a  hms ", "/a  hiveql mirror", "/b  hms own", "/b  hiveql own"));
}

}  // namespace
}  // namespace metasync::config
