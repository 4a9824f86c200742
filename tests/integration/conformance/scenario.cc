#include "integration/conformance/scenario.h"

#include <format>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "metasync/engine/drop.h"
#include "support/catalog/watched_catalog.h"

namespace metasync::test {

Scenario::Scenario(catalog::MetaSyncOperations& catalog, catalog::TableName name)
    : catalog_(&catalog),
      name_(std::move(name)),
      lake_(std::format("{}scenario-{}-{}", testing::TempDir(), getpid(), name_.database)),
      table_(lake_, {.partition_fields = {"city"}}) {
  settings = {.base_path = lake_.location(),
              .database = name_.database,
              .table = name_.table,
              .batch_size = 2};
}

Scenario::~Scenario() {
  EXPECT_NO_THROW(std::ignore = engine::drop_entries(settings, *catalog_));
  lake_.remove("");
}

std::string Scenario::sync(catalog::MetaSyncOperations& way) {
  files_ = sizes();
  std::string result;
  try {
    result = engine::sync_table(settings, way).front().error;
  } catch (const Killed&) {
    result = "killed";
  }
  EXPECT_EQ(sizes(), files_);
  return result;
}

void Scenario::write_lake(const std::function<void()>& change) {
  EXPECT_EQ(sizes(), files_);
  change();
  files_ = sizes();
}

void Scenario::expect_healed(const std::vector<std::string>& cities) {
  ASSERT_EQ(sync(), "");
  if (catalog_->capabilities().partitions) {
    std::vector<std::string> listed;
    for (const catalog::Partition& partition : catalog_->get_all_partitions(name_)) {
      listed.push_back(partition.values.front());
      EXPECT_EQ(partition.path, "city=" + listed.back());
      EXPECT_FALSE(partition.stale);
    }
    EXPECT_EQ(listed, cities);
  }
  settings.policy.full = true;
  WatchedCatalog watched(*catalog_);
  const engine::Outcome again = engine::sync_table(settings, watched).front();
  EXPECT_EQ(again.status, engine::Status::unchanged) << again.error;
  EXPECT_EQ(watched.writes(), 0U);
  EXPECT_EQ(catalog_->get_last_commit_time_synced(name_), again.last_commit);
}

std::map<std::string, std::uintmax_t> Scenario::sizes() const {
  std::map<std::string, std::uintmax_t> all;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(lake_.location())) {
    all[entry.path()] = entry.is_regular_file() ? entry.file_size() : 0;
  }
  return all;
}

}  // namespace metasync::test
