// The metadata table is a merge-on-read table of its own. Its partition `files` has a record for
// each partition of the table. The log blocks say which files were added or deleted.

#include "hudi/metadata/file_index.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "hudi/data_file.h"
#include "hudi/metadata/file_records.h"
#include "metasync/errors.h"
#include "metasync/lake/limits.h"
#include "metasync/parallel.h"
#include "metasync/text.h"

namespace metasync::lake {
namespace {

constexpr std::string_view kMetadataTable = ".hoodie/metadata";
constexpr std::string_view kFilesFolder = ".hoodie/metadata/files";

/// It takes each commit and clean at that instant's time. Its first commit stands for all
/// before, though in layout 2 its time is all zeros.
void require_level(const Timeline& table, const Timeline& own) {
  if (own.commits().empty()) {
    throw Malformed("it has no commit yet");
  }
  for (const Instant& instant : table.instants()) {
    if (instant.action == Action::restore && !instant.is_completed()) {
      throw Malformed("a restore of the table is under way");
    }
    const bool counts = instant.is_write() || instant.action == Action::clean;
    const bool is_before =
        instant.time <= own.start() ||
        (!instant.completion.empty() && instant.completion < own.commits().front().completion);
    if (counts && instant.is_completed() && !is_before && !own.is_committed(instant.time)) {
      throw Malformed(
          std::format("it lacks the {} at {}", to_string(instant.action), instant.time));
    }
  }
}

struct SliceFile {
  const FileStatus* status = nullptr;
  DataFile name;
  /// A log's. In layout 2 it is when its commit completed, and that puts it in a slice.
  std::string_view order;
  std::int64_t serial = 0;
};

SliceFile as_log(const FileStatus& status, const DataFile& name, const Timeline& own) {
  const std::string_view rest = std::string_view(status.name).substr(status.name.find(".log.") + 5);
  const Instant* write = own.find_write(name.time);
  const bool has_completion =
      write != nullptr && write->action == Action::deltacommit && !write->completion.empty();
  return {&status, name, has_completion ? std::string_view(write->completion) : name.time,
          text::to_integer(rest.substr(0, rest.find('_'))).value_or(0)};
}

/// The newest base file, if there is one, and then its logs in their order.
std::vector<SliceFile> latest_slice(std::span<const FileStatus> entries, const Timeline& own) {
  std::vector<SliceFile> slice;
  std::optional<SliceFile> base;
  std::string_view group;
  for (const FileStatus& entry : entries) {
    const std::optional<DataFile> name = DataFile::parse_in_metadata_table(entry.name);
    if (!name || entry.is_folder) {
      continue;
    }
    if (!group.empty() && group != name->file_id) {
      throw Malformed("it has more than one file group");
    }
    group = name->file_id;
    if (name->is_log) {
      slice.push_back(as_log(entry, *name, own));
    } else if (own.is_committed(name->time) && (!base || name->time >= base->name.time)) {
      base = {&entry, *name};
    }
  }
  std::erase_if(slice, [&](const SliceFile& log) { return base && log.order < base->name.time; });
  std::ranges::stable_sort(slice, {},
                           [](const SliceFile& log) { return std::pair(log.order, log.serial); });
  if (base) {
    slice.insert(slice.begin(), *base);
  }
  if (slice.empty()) {
    throw Malformed("it has no files");
  }
  return slice;
}

std::vector<std::string> read_all(const Storage& storage, std::span<const SliceFile> slice) {
  std::uint64_t total = 0;
  for (const SliceFile& file : slice) {
    total += std::min(file.status->size, kMaxFileIndexBytes + 1);
  }
  if (total > kMaxFileIndexBytes) {
    throw Malformed(std::format("it is over {} MiB", kMaxFileIndexBytes / kMebibyte));
  }
  std::vector<std::string> contents(slice.size());
  for_each_index(slice.size(), storage.listings_at_once(), [&](std::size_t index) {
    const FileStatus& file = *slice[index].status;
    auto bytes = storage.read(join_path(kFilesFolder, file.name), {.length = file.size});
    if (!bytes || bytes->size() != file.size) {
      throw Malformed(std::format("{:?} went while it was being read", file.name));
    }
    contents[index] = *std::move(bytes);
  });
  return contents;
}

void read(const Table& table, const Timeline& timeline, const FolderVisitor& visit) {
  const Storage& storage = table.storage();
  const std::array folders{
      join_path(kMetadataTable,
                table.config().timeline_layout == 1 ? ".hoodie" : ".hoodie/timeline"),
      std::string(kFilesFolder)};
  std::array<std::vector<FileStatus>, 2> listings;
  // In this order, so that the files of each commit that is seen are seen too.
  for (auto [folder, listing] : std::views::zip(folders, listings)) {
    listing = storage.list(folder, Listing::files).value_or(std::vector<FileStatus>());
  }
  const Timeline own(listings[0], table.describe(folders[0]));
  require_level(timeline, own);
  const std::vector<SliceFile> slice = latest_slice(listings[1], own);
  const std::vector<std::string> contents = read_all(storage, slice);

  const bool has_base = !slice.front().name.is_log;
  const std::string_view base_time = has_base ? slice.front().name.time : "";
  FileRecords records([&](std::string_view time) { return own.is_committed(time); });
  for (const std::string& log : contents | std::views::drop(has_base ? 1 : 0)) {
    records.add_log(log);
  }
  for (const Instant& commit : own.commits()) {
    // Only the table's own commits are sure to have left a block.
    const Instant* write = timeline.find_write(commit.time);
    if (commit.time > base_time && write != nullptr && write->is_completed() &&
        !records.has_block_of(commit.time)) {
      throw Malformed(std::format("no log holds the commit at {}", commit.time));
    }
  }
  records.merge(has_base ? std::optional<std::string_view>(contents.front()) : std::nullopt, visit);
}

}  // namespace

std::expected<void, std::string> read_file_index(const Table& table, const Timeline& timeline,
                                                 const FolderVisitor& visit) {
  if (!table.config().has_file_index) {
    return std::unexpected("the table has none, or it is not built yet");
  }
  try {
    read(table, timeline, visit);
    return {};
  } catch (const Malformed& cause) {
    return std::unexpected(cause.what());
  } catch (const LakeError& error) {
    return std::unexpected(error.what());
  }
}

}  // namespace metasync::lake
