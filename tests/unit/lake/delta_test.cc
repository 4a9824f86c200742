#include "metasync/lake/delta.h"

#include <random>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "metasync/errors.h"
#include "support/lake/delta_log.h"
#include "support/lake/memory_lake.h"

namespace metasync::lake::delta {
namespace {

using testing::ElementsAre;
using Log = writer::DeltaLog;

template <typename... Parts>
auto fails_naming(const Parts&... parts) {
  return testing::ThrowsMessage<LakeError>(testing::AllOf(testing::HasSubstr(parts)...));
}

class DeltaTest : public testing::Test {
 protected:
  DeltaTest() { log.create({Log::field("first", "long")}); }

  [[nodiscard]] Definition latest() const {
    return table.read_definition(table.latest_commits().back().version);
  }
  [[nodiscard]] std::string column() const { return latest().schema.at(0).name; }
  auto reading() {
    return [this] { std::ignore = latest(); };
  }

  static std::string definition(std::string_view column) {
    return Log::protocol() + Log::metadata({Log::field(column, "long")});
  }

  writer::MemoryLake lake;
  Log log{lake};
  Table table{Location(lake.location()), lake.storage()};
};

TEST_F(DeltaTest, TheLatestOfEachActionWins) {
  log.commit(Log::metadata({Log::field("second", "long")}));
  log.commit(Log::protocol("deletionVectors"));
  log.commit(R"({"metaData":null,"protocol":null,"future":{"x":1}})");
  EXPECT_EQ(column(), "second");
  EXPECT_THAT(latest().protocol.reader_features, ElementsAre("deletionVectors"));
  EXPECT_EQ(table.read_definition(0).schema.at(0).name, "first");
}

TEST_F(DeltaTest, StartsFromACheckpointWhateverItsHintSays) {
  log.commit_until(10);
  log.checkpoint(definition("kept"));
  log.commit_until(12);
  log.clean_before(10);
  for (const char* hint : {R"({"version":10})", R"({"version":3})", R"({"vers)", "", "[]"}) {
    lake.write("_delta_log/_last_checkpoint", hint);
    EXPECT_EQ(column(), "kept") << hint;
  }
}

TEST_F(DeltaTest, PassesOverACheckpointThatIsNotWhole) {
  log.commit_until(4);
  const std::string part = Log::path(4, ".checkpoint.0000000001.0000000002.parquet");
  lake.write(part, "half");
  lake.write(Log::path(3, ".checkpoint.parquet"), "");
  EXPECT_EQ(column(), "first");
  log.clean_before(3);
  EXPECT_THAT(reading(), fails_naming("checkpoint.0000000002.0000000002.parquet", "is missing"));
}

TEST_F(DeltaTest, ReadsAroundADamagedCheckpointWhileTheCommitsAreThere) {
  log.commit_until(4);
  lake.write(Log::path(4, ".checkpoint.parquet"), "PAR1 half");
  lake.write("_delta_log/_last_checkpoint", R"({"version":4})");
  EXPECT_EQ(column(), "first");
  log.clean_before(2);
  EXPECT_THAT(reading(), fails_naming(Log::path(4, ".checkpoint.parquet")));
}

TEST_F(DeltaTest, AChecksumOrACompactionSavesReadingOldCommits) {
  log.commit_until(500);
  lake.write(Log::path(1, ".00000000000000000468.compacted.json"),
             Log::metadata({Log::field("compacted", "long")}));
  lake.reset_counts();
  EXPECT_EQ(column(), "compacted");
  EXPECT_LT(lake.reads(), 40U);

  lake.write(
      Log::path(468, ".crc"),
      std::format(R"({{"protocol":{{"minReaderVersion":1}},"metadata":{{"schemaString":{:?}}}}})",
                  Log::record({Log::field("summed", "long")})));
  EXPECT_EQ(column(), "summed");
  lake.write(Log::path(468, ".crc"), "{damaged");
  EXPECT_EQ(column(), "compacted");
}

TEST_F(DeltaTest, NamesTheFileThatIsMissingOrDamaged) {
  log.commit_until(5);
  lake.write(Log::path(3), "{\"add\":{\"path\":\"a\"}}\n{\"add\":{\"pa");
  EXPECT_THAT(reading(), fails_naming(Log::path(3), "line 2"));
  lake.write(Log::path(3), "\n");
  EXPECT_THAT(reading(), fails_naming(Log::path(3), "empty"));
  lake.remove(Log::path(3));
  EXPECT_THAT(reading(), fails_naming(Log::path(3), "is missing"));
  lake.write(Log::path(4, ".checkpoint.parquet"), "PAR1 not Parquet");
  EXPECT_THAT(reading(), fails_naming(Log::path(4, ".checkpoint.parquet")));
  lake.write("_delta_log/_last_checkpoint", R"({"version":9})");
  EXPECT_THAT(reading(), fails_naming(Log::path(9), "is missing"));
}

TEST_F(DeltaTest, RefusesWhatItDoesNotKnowByName) {
  log.commit(Log::protocol("geospatial"));
  EXPECT_THAT(reading(), fails_naming(Log::path(1), "geospatial"));
  log.commit(Log::protocol("catalogManaged"));
  EXPECT_THAT(reading(), fails_naming("catalogManaged", "another catalog"));
  log.commit(R"({"protocol":{"minReaderVersion":4}})");
  EXPECT_THAT(reading(), fails_naming("reader version 4"));
  log.commit(Log::protocol() + Log::metadata({Log::field("shape", "geometry(OGC:CRS84)")}));
  EXPECT_THAT(reading(), fails_naming(Log::path(4), "geometry(OGC:CRS84)"));
}

TEST_F(DeltaTest, ReadsACommitOfManyPiecesAsAnEditorSavesIt) {
  std::string bytes =
      "\xEF\xBB\xBF{\"commitInfo\":{\"timestamp\":5,\"operation\":\"MERGE\"}}\r\n\r\n";
  constexpr int kFiles = 5000;
  for (int file = 0; file < kFiles; ++file) {
    bytes += std::format("{{\"remove\":{{\"path\":\"{:01000}\"}}}}\r\n", file);
  }
  lake.write(Log::path(1), bytes + definition("last"));
  const Commit commit = table.read_commit({.version = 1});
  EXPECT_EQ(commit.operation, "MERGE");
  EXPECT_EQ(commit.time.time_since_epoch().count(), 5);
  EXPECT_EQ(commit.files_removed, kFiles);
  EXPECT_TRUE(commit.changes_definition);
}

TEST_F(DeltaTest, ACommitInfoMayHoldAnyJson) {
  log.commit(R"({"commitInfo":{"operation":{"a":1},"timestamp":"noon"}})");
  EXPECT_EQ(table.read_commit({.version = 1}).files_added, 1);
}

TEST(DeltaOnDisk, FindsTheLastCommitPastAnyGap) {
  writer::DiskLake lake(std::format("{}delta-{}", testing::TempDir(), getpid()));
  const Table table(Location(lake.location()), open_storage(Location(lake.location())));
  Log log(lake);
  log.create({Log::field("id", "long")});
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  for (Version last = 1; last <= 300; ++last) {
    log.commit();
    if (last > 1 && random() % 5 == 0) {
      lake.remove(Log::path(last - 1));
    }
    ASSERT_EQ(table.latest_commits().back().version, last);
  }
  lake.remove("");
}

}  // namespace
}  // namespace metasync::lake::delta
