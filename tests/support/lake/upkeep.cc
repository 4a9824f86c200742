// The part of TableWriter that cleans, savepoints and undoes.

#include <algorithm>
#include <ranges>
#include <set>
#include <stdexcept>

#include "metasync/location.h"
#include "support/lake/table_writer.h"

namespace metasync::writer {

using model::DataFile;

namespace {

bool names(const model::NamesByPartition& files, const DataFile& file) {
  const auto found = files.find(file.partition);
  return found != files.end() && std::ranges::contains(found->second, file.name);
}

}  // namespace

/// Empty if there are too few commits to clean.
std::string TableWriter::earliest_to_retain(std::size_t retain) const {
  if (retain == 0) {
    throw std::logic_error("a clean retains at least one commit");
  }
  const std::vector<const Instant*> done = commits();
  const Instant* pending = first_pending_write();
  std::string earliest;
  for (std::size_t i = 0; done.size() > retain && i <= done.size() - retain; ++i) {
    if (pending == nullptr || done[i]->time < pending->time) {
      earliest = done[i]->time;
    }
  }
  return earliest;
}

void TableWriter::plan_clean(Instant& clean, const std::string& partition) const {
  std::vector<std::string> doomed;
  bool emptied = !partition.empty();
  for (const auto& [id, group] : partitions_.at(partition)) {
    // The slice that was current at the boundary stays, with all later ones.
    std::string first_kept;
    std::set<std::string> savepointed;
    for (const DataFile& file : group.files) {
      if (!file.is_log() && file.slice < clean.boundary && is_committed(file)) {
        first_kept = std::max(first_kept, file.slice);
      }
      if (std::ranges::any_of(savepoints_,
                              [&](const auto& saved) { return names(saved.second.files, file); })) {
        savepointed.insert(file.slice);
      }
    }
    const bool replaced = !group.replaced_by.empty() && group.replaced_by < clean.boundary;
    for (const DataFile& file : group.files) {
      // In layout 1 a log file bears its slice's time, so the cleaner can't tell a pending one.
      const bool is_visible = is_committed(file) || (layout() == 1 && file.slice != file.time);
      if ((replaced || file.slice < first_kept) && !savepointed.contains(file.slice) &&
          is_visible) {
        doomed.push_back(file.name);
      } else {
        emptied = false;
      }
    }
  }
  if (emptied) {
    clean.deleted_partitions.insert(partition);
  }
  if (emptied || !doomed.empty()) {
    clean.files[partition] = std::move(doomed);
  }
}

std::string TableWriter::request_clean(std::size_t retain) {
  Instant clean{.action = "clean", .boundary = earliest_to_retain(retain)};
  if (clean.boundary.empty()) {
    return "";
  }
  for (const auto& [partition, groups] : partitions_) {
    plan_clean(clean, partition);
  }
  if (clean.files.empty()) {
    return "";
  }
  clean.time = tick();
  clean.last_commit = commits().back()->time;
  for (const auto& [time, savepoint] : savepoints_) {
    clean.savepoints.push_back(time);
  }
  return add_instant(std::move(clean)).time;
}

std::string TableWriter::clean(std::size_t retain) {
  std::string time = request_clean(retain);
  if (!time.empty()) {
    finish(time);
  }
  return time;
}

void TableWriter::delete_files(const Instant& instant) {
  for (const auto& [path, doomed] : instant.files) {
    const auto partition = partitions_.find(path);
    if (partition == partitions_.end()) {
      continue;
    }
    for (const std::string& name : doomed) {
      lake_->remove(join_path(path, name));
    }
    for (auto& [id, group] : partition->second) {
      std::erase_if(group.files, [&](const DataFile& file) { return names(instant.files, file); });
    }
    std::erase_if(partition->second, [](const auto& group) { return group.second.files.empty(); });
    // A partition that was written to since the plan was made is spared.
    if (instant.deleted_partitions.contains(path) && partition->second.empty()) {
      lake_->remove(path);
      partitions_.erase(partition);
    }
  }
}

void TableWriter::savepoint(const std::string& time) {
  if (!active(time).is_write() || !active(time).is_completed()) {
    throw std::logic_error(time + " is not a commit");
  }
  Instant saved{.time = time, .action = "savepoint"};
  for (const auto& [other, instant] : timeline_) {
    if (instant.action == "clean" && time < instant.boundary) {
      throw std::logic_error(time + " can't be savepointed: it has been cleaned");
    }
  }
  for (const auto& [partition, groups] : partitions_) {
    for (const auto& [id, group] : groups) {
      for (const DataFile& file : latest_slice(group, time)) {
        saved.files[partition].push_back(file.name);
      }
    }
  }
  reach(saved, Stage::inflight);  // A savepoint has no requested file.
  reach(saved, Stage::completed);
  savepoints_[time] = std::move(saved);
}

void TableWriter::delete_savepoint(const std::string& time) {
  remove_files_of(savepoints_.at(time));
  savepoints_.erase(time);
}

void TableWriter::free_groups(const Instant& write, bool plan_stays, Instant& undoing) {
  for (auto& [partition, groups] : partitions_) {
    for (auto& [id, group] : groups) {
      if (group.replaced_by == write.time) {
        group.replaced_by.clear();
      }
      if (plan_stays) {
        continue;
      }
      if (group.compacting == write.time) {
        group.compacting.clear();
      }
      for (const DataFile& file : group.files) {
        if (file.slice == write.time && file.rows.empty()) {
          undoing.files[partition].push_back(file.name);
        }
      }
    }
  }
}

/// Notes in `undoing.files` what `write` wrote, and frees the file groups that it held.
void TableWriter::undo_files(const Instant& write, Instant& undoing) {
  for (const DataFile& written : write.written) {
    model::FileGroup* group = find_group(written.partition, written.group);
    if (group == nullptr) {
      continue;
    }
    const bool slice_stays = written.slice != write.time && !undoing.undone.contains(written.slice);
    if (layout() == 2 || !slice_stays) {
      undoing.files[written.partition].push_back(written.name);
      continue;
    }
    // In layout 1 a log file stays with its slice, and one more says to pass over its blocks.
    for (DataFile& file : group->files) {
      if (file.name == written.name) {
        file.rows.clear();
      }
    }
    DataFile log{.partition = written.partition,
                 .group = written.group,
                 .time = undoing.time,
                 .previous = written.slice};
    name_file(log, /*is_log=*/true);
    put(join_path(log.partition, log.name), encode_rollback_log(undoing.time, write.time));
    group->files.push_back(std::move(log));
  }
  const bool plan_stays =
      undoing.action == "rollback" && write.action == "compaction" && !write.is_completed();
  free_groups(write, plan_stays, undoing);
  lake_->remove(".hoodie/.temp/" + write.time);
  if (plan_stays) {
    lake_->remove(file_of(write, Stage::inflight));
    active(write.time).stage = Stage::requested;
    active(write.time).written.clear();
  } else {
    remove_files_of(write);
    timeline_.erase(timeline_.find(write.time));
  }
}

std::string TableWriter::undo(Instant undoing) {
  undoing.time = tick();
  Instant& instant = add_instant(std::move(undoing));
  reach(instant, Stage::inflight);
  for (const auto& [time, action] : instant.undone | std::views::reverse) {
    undo_files(active(time), instant);
  }
  delete_files(instant);
  reach(instant, Stage::completed);
  return instant.time;
}

std::string TableWriter::rollback(const std::string& time) {
  const Instant& write = active(time);
  if (!write.is_write() || savepoints_.contains(time)) {
    throw std::logic_error(time + " is no write, or is savepointed");
  }
  return undo(
      {.action = "rollback", .undone = {{time, action_name(write, write.stage, layout())}}});
}

std::string TableWriter::restore(const std::string& savepoint) {
  if (!savepoints_.contains(savepoint)) {
    throw std::logic_error(savepoint + " is not savepointed");
  }
  if (std::ranges::any_of(archived_, [&](const Instant& instant) {
        return instant.is_write() && instant.time > savepoint;
      })) {
    throw std::logic_error("commits after " + savepoint + " have been archived");
  }
  Instant restore{.action = "restore", .boundary = savepoint};
  const std::string& completion = active(savepoint).completion;
  for (const auto& [time, instant] : timeline_) {
    const bool is_later = layout() == 1
                              ? time > savepoint
                              : !instant.is_completed() || instant.completion > completion;
    if (instant.is_write() && is_later) {
      restore.undone[time] = action_name(instant, instant.stage, layout());
      if (savepoints_.contains(time)) {
        delete_savepoint(time);
      }
    }
  }
  return undo(std::move(restore));
}

}  // namespace metasync::writer
