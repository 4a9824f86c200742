#include <format>
#include <map>

#include "fixture.h"
#include "formats/document.h"
#include "hudi/instant_details.h"

namespace metasync::lake {
namespace {

std::string summary(const InstantDetails& details) {
  std::map<std::string, std::string> partitions;
  for (const auto& [path, effect] : details.partitions) {
    partitions[path] = std::format("{}", effect.replaced);
    for (const WrittenFile& file : effect.written) {
      partitions[path] += std::format(" {}:{}", file.file_id, file.name);
    }
  }
  return std::format("{} {} {}", details.operation, details.schema, partitions);
}

InstantDetails read_in_pieces(std::string_view bytes, std::size_t size) {
  const NextPiece next = [&] {
    const std::string piece(bytes.substr(0, size));
    bytes.remove_prefix(piece.size());
    return piece;
  };
  InstantDetails details;
  read_document(next, [&](Value& root) { details.read(root, Detail::all, {}); });
  return details;
}

class LargeCommit : public BothLayouts {
 protected:
  std::string bytes_of(const std::string& time) {
    return lake.read(table.instant_file(time), {.length = std::string::npos}).value_or("");
  }
};
INSTANTIATE_TEST_SUITE_P(Versions, LargeCommit, testing::Values(6, 9));

TEST_P(LargeCommit, ReadsAlikeWhereverThePiecesEnd) {
  table.commit({"city=lima", "city=s\u00e3o \"paulo\\"});
  const std::string bytes = bytes_of(table.overwrite_table({"city=oslo", "city=\t"}));
  const std::string whole = summary(InstantDetails::parse(bytes, Detail::all));
  ASSERT_THAT(whole, testing::HasSubstr("paulo"));
  for (std::size_t size = 4; size < 40; ++size) {
    EXPECT_EQ(summary(read_in_pieces(bytes, size)), whole) << size;
  }
}

TEST_P(LargeCommit, IsRefusedWhereverItIsCutOff) {
  const std::string bytes = bytes_of(table.commit({"city=lima"}));
  for (std::size_t size = 1; size <= bytes.find_last_not_of('\n'); ++size) {
    ASSERT_THROW(read_in_pieces(bytes.substr(0, size), 64), Malformed) << size;
  }
}

TEST(LargeCommitFile, IsReadInPiecesAndNoticedIfItGrows) {
  writer::MemoryLake lake;
  lake.write(".hoodie/hoodie.properties", "hoodie.table.name=t");
  const std::string file = ".hoodie/20240101000000.commit";
  const std::string bytes =
      std::format(R"({{"padding": "{}", "partitionToWriteStats": {{"a": [{{"path": "a/f"}}]}}}})",
                  std::string(std::size_t{9} << 20U, 'x'));
  lake.write(file, bytes);
  Snapshot snapshot(table_in(lake));
  Snapshot earlier(table_in(lake));
  lake.reset_counts();

  EXPECT_THAT(snapshot.touched_by(snapshot.timeline().commits()).written_only,
              testing::ElementsAre("a"));
  EXPECT_EQ(lake.reads(), 3);

  lake.write(file, bytes + " ");
  EXPECT_THROW(std::ignore = earlier.touched_by(earlier.timeline().commits()), LakeChanged);
}

}  // namespace
}  // namespace metasync::lake
