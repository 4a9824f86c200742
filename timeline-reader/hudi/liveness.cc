#include "hudi/liveness.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_set>

#include "hudi/data_file.h"

namespace metasync::lake {
namespace {

using Names = std::unordered_set<std::string_view>;

Names replaced_by(const History::Effects& effects) {
  Names file_ids;
  for (const PartitionEffect* effect : effects) {
    file_ids.insert(effect->replaced.begin(), effect->replaced.end());
  }
  return file_ids;
}

bool is_hidden(std::string_view name) { return name.starts_with('.') || name.starts_with('_'); }

bool names_foreign_file(const InstantDetails& details) {
  for (const auto& [partition, effect] : details.partitions) {
    for (const WrittenFile& file : effect.written) {
      if (!file.name.empty() && !DataFile::parse(file.name)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

bool Liveness::is_live(const std::string& partition, std::span<const FileStatus> entries,
                       std::span<const Instant> unseen) {
  if (is_live_by_names(partition, entries, unseen)) {
    return true;
  }
  // Counted, not just found, so that every stray is noted.
  const auto in_doubt =
      std::ranges::count_if(entries, [&](const FileStatus& entry) { return is_in_doubt(entry); });
  return in_doubt > 0 && is_live_by_write_stats(partition, entries);
}

bool Liveness::is_live_by_names(const std::string& partition, std::span<const FileStatus> entries,
                                std::span<const Instant> unseen) {
  std::map<std::string_view, bool> is_new_by_group;
  for (const FileStatus& entry : entries) {
    const std::optional<DataFile> file = DataFile::parse(entry.name);
    if (file && !entry.is_folder && history_->timeline().is_committed(file->time)) {
      is_new_by_group.try_emplace(file->file_id, true).first->second &=
          std::ranges::contains(unseen, file->time, &Instant::time);
    }
  }
  const auto any_survives = [&](const History::Effects& effects, bool only_new) {
    const Names replaced = replaced_by(effects);
    return std::ranges::any_of(is_new_by_group, [&](const auto& group) {
      return (group.second || !only_new) && !replaced.contains(group.first);
    });
  };
  return !is_new_by_group.empty() &&
         (any_survives(history_->replacements(partition, unseen), true) ||
          any_survives(history_->replacements(partition), false));
}

bool Liveness::is_in_doubt(const FileStatus& entry) {
  const Timeline& timeline = history_->timeline();
  const std::optional<DataFile> file = DataFile::parse(entry.name);
  if (entry.is_folder || !file) {
    return !entry.is_folder && !is_hidden(entry.name);
  }
  if (timeline.instants().empty() || file->time > timeline.instants().back().time ||
      timeline.is_committed(file->time)) {
    return false;
  }
  if (timeline.find_write(file->time) != nullptr) {
    // In layout 1 a completed deltacommit may append to a log that bears a pending time.
    return file->is_log && history_->table().config().timeline_layout == 1;
  }
  if (oldest_uncommitted_file_.empty() || file->time < oldest_uncommitted_file_) {
    oldest_uncommitted_file_ = file->time;
  }
  return true;
}

bool Liveness::is_live_by_write_stats(const std::string& partition,
                                      std::span<const FileStatus> entries) {
  const History::Effects& effects = history_->all_effects(partition);
  const Names replaced = replaced_by(effects);
  Names listed;
  for (const PartitionEffect* effect : effects) {
    for (const WrittenFile& file : effect->written) {
      if (!replaced.contains(file.file_id) &&
          std::ranges::binary_search(entries, file.name, {}, &FileStatus::name)) {
        return true;
      }
      listed.insert(file.name);
    }
  }
  // Another tool's file bears no time, and its file id is its name. Once its commit is archived
  // nothing speaks for it, and an empty partition is a smaller harm than a lost one.
  const auto may_be_archived = [&](const FileStatus& entry) {
    return !entry.is_folder && !is_hidden(entry.name) && has_base_file_extension(entry.name) &&
           !DataFile::parse(entry.name) && !listed.contains(entry.name) &&
           !replaced.contains(entry.name);
  };
  return !partition.starts_with("_delta_log") && std::ranges::any_of(entries, may_be_archived) &&
         has_archived_foreign_files();
}

bool Liveness::has_archived_foreign_files() {
  if (!has_archived_foreign_files_) {
    const Table& table = history_->table();
    const auto archive = table.storage().list(table.config().archive_folder, Listing::names);
    has_archived_foreign_files_ =
        archive && !archive->empty() &&
        std::ranges::any_of(history_->timeline().commits(), [&](const Instant& commit) {
          return names_foreign_file(history_->details(commit, Detail::all));
        });
  }
  return *has_archived_foreign_files_;
}

NotLiveReason Liveness::why_not_live(const std::string& partition,
                                     std::span<const Instant> unseen) {
  // As a rule the last of the new instants has just deleted it, and no older one need be read.
  for (const Instant& instant : std::views::reverse(unseen)) {
    const auto& partitions = history_->details(instant, Detail::partitions).partitions;
    if (const auto found = partitions.find(partition); found != partitions.end()) {
      if (found->second.empties()) {
        return NotLiveReason::removed;
      }
      break;
    }
  }
  const History::Effects& effects = history_->all_effects(partition);
  const Names replaced = replaced_by(effects);
  std::vector<const WrittenFile*> written;
  Names deleted;
  for (const PartitionEffect* effect : effects) {
    deleted.insert(effect->deleted.begin(), effect->deleted.end());
    if (effect->folder_deleted) {
      written.clear();
    }
    for (const WrittenFile& file : effect->written) {
      written.push_back(&file);
    }
  }
  // A file that the timeline still counts on was removed by someone else.
  if (!std::ranges::all_of(written, [&](const WrittenFile* file) {
        return replaced.contains(file->file_id) || deleted.contains(file->name);
      })) {
    return NotLiveReason::files_missing;
  }
  const auto accounts_for_all = [](const PartitionEffect* effect) {
    return !effect->replaced.empty() || effect->folder_deleted;
  };
  return std::ranges::any_of(effects, accounts_for_all) ? NotLiveReason::removed
                                                        : NotLiveReason::unrecorded;
}

}  // namespace metasync::lake
