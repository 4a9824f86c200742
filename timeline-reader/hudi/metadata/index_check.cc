#include "metasync/lake/index_check.h"

#include <algorithm>
#include <format>
#include <map>

#include "hudi/data_file.h"
#include "hudi/metadata/file_index.h"
#include "metasync/errors.h"

namespace metasync::lake {
namespace {

using Names = std::vector<std::string>;

Names committed_among(std::span<const FileStatus> entries, const Timeline& timeline) {
  Names names;
  for (const FileStatus& entry : entries) {
    const std::optional<DataFile> file = DataFile::parse(entry.name);
    if (file && !entry.is_folder && timeline.is_committed(file->time)) {
      names.push_back(entry.name);
    }
  }
  return names;
}

void add_missing(const std::string& folder, const Names& some, const Names& others, Names& paths) {
  for (const std::string& name : some) {
    if (!std::ranges::binary_search(others, name)) {
      paths.push_back(join_path(folder, name));
    }
  }
}

}  // namespace

std::expected<IndexCheck, std::string> check_file_index(const Table& table) {
  const Timeline timeline = table.read_timeline();
  std::map<std::string, Names> indexed;
  const auto was_read = read_file_index(
      table, timeline, [&](const std::string& folder, std::span<const FileStatus> files) {
        indexed[folder] = committed_among(files, timeline);
      });
  if (!was_read) {
    return std::unexpected(was_read.error());
  }
  IndexCheck check;
  for_each_folder(table, [&](const std::string& folder, std::span<const FileStatus> entries) {
    const Names stored = committed_among(entries, timeline);
    const auto known = indexed.extract(folder);
    const Names names = known ? std::move(known.mapped()) : Names();
    add_missing(folder, names, stored, check.only_indexed);
    add_missing(folder, stored, names, check.only_stored);
    check.in_both += stored.size();
  });
  check.in_both -= check.only_stored.size();
  for (const auto& [folder, names] : indexed) {
    add_missing(folder, names, {}, check.only_indexed);
  }
  std::ranges::sort(check.only_indexed);
  std::ranges::sort(check.only_stored);
  if (check.only_indexed.empty() && check.only_stored.empty()) {
    return check;
  }
  // A clean deletes before it records. In layout 1, a new log bears a time that is committed.
  for (const Instant& instant : timeline.instants()) {
    if (!instant.is_completed() &&
        (instant.action == Action::clean || instant.action == Action::rollback ||
         (instant.action == Action::deltacommit && table.config().timeline_layout == 1))) {
      return std::unexpected(
          std::format("the {} at {} has not finished", to_string(instant.action), instant.time));
    }
  }
  const auto name = [](const Instant& instant) { return std::string_view(instant.file.name); };
  if (!std::ranges::equal(table.read_timeline().instants(), timeline.instants(), {}, name, name)) {
    throw LakeChanged(std::format("{:?} was written while its files were compared. Run again.",
                                  table.location().text()));
  }
  return check;
}

}  // namespace metasync::lake
