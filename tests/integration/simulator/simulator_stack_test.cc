#include <cstdlib>
#include <filesystem>
#include <random>

#include <gtest/gtest.h>
#include <pwd.h>
#include <unistd.h>

#include "metasync/catalog/connect.h"
#include "support/simulator/simulator.h"

namespace metasync::simulator {
namespace {

struct BackEnd {
  const char* name;
  const char* mode;
  const char* address_variable;  // As `./dev test` sets it.
};

/// Before Hive 4, HiveQL can't remove a SerDe parameter, and its refusal points to Thrift.
std::vector<engine::Outcome> sync_or_take_the_remedy(const engine::TableSettings& settings,
                                                     catalog::MetaSyncOperations& catalog,
                                                     const engine::Environment& environment) {
  std::vector<engine::Outcome> outcomes = engine::sync_table(settings, catalog, environment);
  const char* uri = std::getenv("METASYNC_TEST_METASTORE_URI");
  for (const engine::Outcome& outcome : outcomes) {
    if (uri != nullptr && outcome.error.contains("can't remove a SerDe parameter")) {
      return engine::sync_table(settings, *catalog::connect({.metastore_uris = {uri}}),
                                environment);
    }
  }
  return outcomes;
}

class RealCatalog : public testing::TestWithParam<BackEnd> {};

TEST_P(RealCatalog, FollowsEveryHistory) {
  const char* address = std::getenv(GetParam().address_variable);
  ASSERT_NE(address, nullptr) << "Set " << GetParam().address_variable << ", or run ./dev test.";
  // A back end ignores the address that its mode does not use.
  const catalog::Endpoint endpoint{
      .mode = GetParam().mode, .metastore_uris = {address}, .jdbc_url = address};
  const std::filesystem::path lakes = std::filesystem::temp_directory_path() /
                                      ("metasync-lakes-" + std::to_string(std::random_device()()));

  simulator::Setup setup{.catalog = [&] { return catalog::connect(endpoint); }, .lake_root = lakes};
  if (endpoint.mode == "hiveql") {
    // No statement sets an owner: it is the user that HiveServer2 runs as.
    setup.owner = getpwuid(geteuid())->pw_name;
    setup.sync = sync_or_take_the_remedy;
  }
  Result result = simulate(setup, 0, 30);
  std::filesystem::remove_all(lakes);
  EXPECT_TRUE(result.failure.empty()) << result.failure;
  EXPECT_GE(result.tally["changed partitions incrementally"], 10);
}

INSTANTIATE_TEST_SUITE_P(, RealCatalog,
                         testing::Values(BackEnd{"Thrift", "hms", "METASYNC_TEST_METASTORE_URI"},
                                         BackEnd{"Postgres", "jdbc", "METASYNC_TEST_POSTGRES_URL"},
                                         BackEnd{"HiveQl", "hiveql",
                                                 "METASYNC_TEST_HIVESERVER2_URL"}),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace metasync::simulator
