#include "src/history.h"

#include <format>

#include "metasync/errors.h"
#include "metasync/lake/limits.h"
#include "src/encoding/document.h"

namespace metasync::lake {

History::History(Table table) : table_(std::move(table)), timeline_(table_.read_timeline()) {}

const InstantDetails& History::details(const Instant& instant, Detail detail) {
  for (const Detail enough : {Detail::all, detail}) {
    if (const auto found = details_.find({instant.file.name, enough}); found != details_.end()) {
      return found->second;
    }
  }
  std::optional<std::string> bytes =
      read_timeline_file(table_, table_.config().timeline_folder, instant.file);
  if (!bytes || bytes->size() != instant.file.size) {
    throw LakeChanged(std::format("{:?} was {} while the table was being read. Run again.",
                                  describe(instant), bytes ? "changed" : "archived or undone"));
  }
  try {
    InstantDetails parsed = InstantDetails::parse(*std::move(bytes), detail);
    return details_[{instant.file.name, detail}] = std::move(parsed);
  } catch (const Malformed& cause) {
    throw LakeError(
        std::format("{:?} is cut off or damaged: {}. Restore the file, or roll the instant back "
                    "with Hudi's own tools.",
                    describe(instant), cause.what()));
  }
}

const PartitionEffect& History::effect(const Instant& instant, const std::string& partition,
                                       Detail detail) {
  static const PartitionEffect nothing;
  const auto& partitions = details(instant, detail).partitions;
  const auto found = partitions.find(partition);
  return found == partitions.end() ? nothing : found->second;
}

std::string History::describe(const Instant& instant) const {
  return table_.describe(join_path(table_.config().timeline_folder, instant.file.name));
}

std::optional<std::string> read_timeline_file(const Table& table, std::string_view folder,
                                              const Entry& file) {
  const std::string path = join_path(folder, file.name);
  if (file.size > kMaxTimelineFileBytes) {
    throw LakeError(std::format(
        "{:?} is over {} MiB, the limit for a file of the timeline. Have the writer make smaller "
        "commits.",
        table.describe(path), kMaxTimelineFileBytes / kMebibyte));
  }
  // One byte more shows up a file that is still growing.
  return table.storage().read(path, {.length = file.size + 1});
}

}  // namespace metasync::lake
