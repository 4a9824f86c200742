// Histories that are too rare to leave to the seeds.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "metasync/engine/sync.h"
#include "support/catalog/memory_catalog.h"
#include "support/lake/memory_lake.h"
#include "support/lake/table_writer.h"

namespace metasync {
namespace {

using ::testing::ElementsAre;

class ShortHistory : public testing::TestWithParam<int> {
 protected:
  engine::Outcome sync() {
    return engine::sync_table({.base_path = lake.location()}, catalog,
                              {.open_storage = [&](const Location&) { return lake.storage(); }})
        .at(0);
  }

  std::vector<std::string> paths() {
    std::vector<std::string> listed;
    for (const catalog::Partition& partition : catalog.get_all_partitions({"default", "trips"})) {
      listed.push_back(partition.path);
    }
    return listed;
  }

  writer::MemoryLake lake;
  writer::TableWriter table{lake, {.version = GetParam(), .partition_fields = {"city"}}};
  test::MemoryCatalog catalog;
};
INSTANTIATE_TEST_SUITE_P(Version, ShortHistory, testing::Values(6, 9));

TEST_P(ShortHistory, ACommitFromASlowClockIsFoundThoughTheOneBeforeItIsArchived) {
  const std::string first = table.commit({"city=oslo"});
  const lake::FileTime earlier = table.clock();
  table.set_clock(earlier + std::chrono::hours(1));
  table.commit({"city=oslo"});
  sync();
  table.set_clock(earlier);
  table.commit({"city=lima"});
  ASSERT_THAT(table.archive({.keep = 2}), ElementsAre(first));

  EXPECT_EQ(sync().plan.full_because, "");
  EXPECT_THAT(paths(), ElementsAre("city=lima", "city=oslo"));
  EXPECT_EQ(sync().status, engine::Status::unchanged);
}

TEST_P(ShortHistory, ArchivingPartOfALongTimelineBringsNoDeletedPartitionBack) {
  table.commit({"city=oslo"});
  table.commit({"city=lima"});
  table.delete_partitions({"city=lima"});
  for (int i = 0; i < 50; ++i) {
    table.commit();
  }
  sync();
  ASSERT_EQ(table.archive({.keep = 52}).size(), 1);

  EXPECT_EQ(sync().plan.full_because, "");
  EXPECT_THAT(paths(), ElementsAre("city=oslo"));
}

TEST_P(ShortHistory, ASavepointedCommitsSchemaYieldsToALaterTableServices) {
  table.savepoint(table.commit({"city=oslo"}));
  table.set_schema(writer::avro_schema({{"id", "string"}, {"tip", "int"}, {"city", "string"}}));
  const std::string change = table.commit();
  table.cluster();
  ASSERT_THAT(table.archive({.beyond_savepoint = true}), ElementsAre(change));

  EXPECT_EQ(sync().plan.after.columns.back().name, "tip");
}

}  // namespace
}  // namespace metasync
