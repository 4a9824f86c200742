#include <algorithm>
#include <atomic>
#include <format>
#include <random>

#include "fixture.h"

namespace metasync::lake {
namespace {

/// An object store over a table in memory, whose pages hold `page_size` keys.
class PagedStore final : public Storage {
 public:
  PagedStore(const writer::MemoryLake& lake, std::size_t page_size)
      : lake_(lake), page_size_(page_size) {
    add_keys("");
    std::ranges::sort(keys_);
  }

  std::optional<std::vector<FileStatus>> list(std::string_view folder,
                                              Listing listing) const override {
    ++requests_;
    return lake_.list(folder, listing);
  }

  std::optional<std::string> read(std::string_view file, ByteRange range) const override {
    return lake_.read(file, range);
  }

  std::optional<FlatPage> list_flat(std::string_view folder,
                                    std::string_view after) const override {
    ++requests_;
    const std::string prefix = folder.empty() ? "" : std::string(folder) + "/";
    FlatPage page;
    for (auto key = std::ranges::upper_bound(keys_, prefix + std::string(after));
         key != keys_.end() && key->starts_with(prefix) && page.is_last; ++key) {
      page.is_last = page.paths.size() < page_size_;
      if (page.is_last) {
        page.paths.push_back(key->substr(prefix.size()));
      }
    }
    return page;
  }

  std::size_t listings_at_once() const override { return 4; }

  std::vector<std::string> live_partitions() const {
    const std::shared_ptr<const Storage> unowned(std::shared_ptr<void>(), this);
    return Snapshot(Table(Location("s3://pond/t"), unowned)).live_partitions();
  }

  [[nodiscard]] std::size_t requests() const { return requests_; }

 private:
  void add_keys(const std::string& folder) {
    for (const FileStatus& entry :
         lake_.list(folder, Listing::names).value_or(std::vector<FileStatus>())) {
      const std::string path = join_path(folder, entry.name);
      entry.is_folder ? add_keys(path) : keys_.push_back(path);
    }
  }

  const writer::MemoryLake& lake_;
  std::size_t page_size_;
  std::vector<std::string> keys_;
  mutable std::atomic<std::size_t> requests_ = 0;
};

/// A table whose one commit accounts for every file.
class RangeListingTest : public testing::Test {
 protected:
  static void start(writer::MemoryLake& lake) {
    lake.write(".hoodie/hoodie.properties", "hoodie.table.name=t");
    lake.write(".hoodie/20240101000000.commit", "");
  }

  static void fill(writer::MemoryLake& lake, const std::string& folder, std::size_t files) {
    lake.write(folder + "/.hoodie_partition_metadata", "");
    for (std::size_t file = 0; file < files; ++file) {
      lake.write(std::format("{}/f{}_0-0-0_20240101000000.parquet", folder, file), "");
    }
  }
};

TEST_F(RangeListingTest, FindsWhatListingEachFolderFinds) {
  // As keys, these sort on either side of a slash and of .hoodie.
  constexpr std::string_view kLetters = "-.0a";
  std::mt19937 random(17);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 200; ++round) {
    writer::MemoryLake lake;
    start(lake);
    for (auto folders = random() % 120; folders > 0; --folders) {
      std::string path;
      for (auto depth = 1 + (random() % 2); depth > 0; --depth) {
        std::string name(1, random() % 2 == 0 ? '-' : 'k');
        for (auto length = random() % 3; length > 0; --length) {
          name += kLetters[random() % kLetters.size()];
        }
        path = join_path(path, name);
      }
      fill(lake, path, random() % 10 == 0 ? 30 : random() % 3);
    }
    ASSERT_EQ(PagedStore(lake, 1 + (random() % 40)).live_partitions(),
              Snapshot(table_in(lake)).live_partitions())
        << round;
  }
}

TEST_F(RangeListingTest, RequestsFollowTheFiles) {
  for (const int parents : {1, 10}) {
    writer::MemoryLake lake;
    start(lake);
    for (int lot = 0; lot < 300; ++lot) {
      fill(lake, std::format("{}/{}", lot % parents, lot), 20);
    }
    const PagedStore store(lake, 1000);
    EXPECT_EQ(store.live_partitions().size(), 300);
    EXPECT_LE(store.requests(), 15);
  }
}

TEST_F(RangeListingTest, LargeFirstFoldersSayLittleOfTheRest) {
  for (const std::size_t files : {600U, 1200U}) {
    writer::MemoryLake lake;
    start(lake);
    for (int lot = 0; lot < 2000; ++lot) {
      fill(lake, std::format("{:04}", lot), lot < 2 ? files : 1);
    }
    const PagedStore store(lake, 1000);
    EXPECT_EQ(store.live_partitions().size(), 2000);
    EXPECT_LE(store.requests(), 30);
  }
}

TEST_F(RangeListingTest, FoldersOfManyFilesWasteTwoPages) {
  writer::MemoryLake lake;
  start(lake);
  for (int lot = 0; lot < 50; ++lot) {
    fill(lake, std::to_string(lot), 12);
  }
  const PagedStore store(lake, 10);
  EXPECT_EQ(store.live_partitions().size(), 50);
  // The timeline, the other layout's folder and the root come first.
  EXPECT_EQ(store.requests(), 3 + 2 + 50);
}

}  // namespace
}  // namespace metasync::lake
