// The part of TableWriter that makes file groups and data files.

#include <algorithm>
#include <set>
#include <stdexcept>

#include "metasync/digest.h"
#include "metasync/location.h"
#include "metasync/text.h"
#include "support/lake/table_writer.h"

namespace metasync::writer {

using model::DataFile;
using model::FileGroup;

namespace {

bool is_service(Operation operation) { return operation >= Operation::cluster; }

std::string action_of(Operation operation, bool merge_on_read) {
  switch (operation) {
    case Operation::upsert:
    case Operation::insert:
    case Operation::insert_logs:
      return merge_on_read ? "deltacommit" : "commit";
    case Operation::cluster:
      return "clustering";
    case Operation::compact:
      return "compaction";
    case Operation::log_compact:
      return "logcompaction";
    default:
      return "replacecommit";
  }
}

/// Looks like Hudi's: a UUID and "-0".
std::string file_id(const std::string& time, std::size_t serial) {
  Digest digest;
  std::string hex = digest.add(time).add(std::to_string(serial)).text();
  hex += digest.add("").text();
  hex += digest.add("").text();
  return hex.substr(0, 8) + "-" + hex.substr(8, 4) + "-" + hex.substr(12, 4) + "-" +
         hex.substr(16, 4) + "-" + hex.substr(20, 12) + "-0";
}

/// The values that a path gives its partition columns, if it has a folder for each.
std::map<std::string, std::string> partition_cells(const std::vector<std::string>& fields,
                                                   const std::string& path) {
  std::map<std::string, std::string> cells;
  const auto folders = text::split(path, '/');
  for (std::size_t i = 0; i < fields.size() && folders.size() == fields.size(); ++i) {
    const std::string value = text::percent_decode(folders[i].substr(folders[i].find('=') + 1));
    if (value != "__HIVE_DEFAULT_PARTITION__") {
      cells[fields[i]] = value;
    }
  }
  return cells;
}

std::string marker_of(const DataFile& file) {
  std::string marker = join_path(file.partition, file.name) + ".marker.";
  if (file.is_log()) {
    return marker + "APPEND";
  }
  return marker + (file.previous.empty() ? "CREATE" : "MERGE");
}

}  // namespace

bool TableWriter::is_committed(const DataFile& file) const {
  const auto instant = timeline_.find(file.time);
  return instant == timeline_.end() || instant->second.is_completed();
}

/// The committed files that hold the group's rows as of `until`. The last has the latest rows.
std::vector<DataFile> TableWriter::latest_slice(const FileGroup& group,
                                                const std::string& until) const {
  std::vector<DataFile> files;
  if (!group.replaced_by.empty() && group.replaced_by <= until) {
    return files;
  }
  std::string base;
  for (const DataFile& file : group.files) {
    if (!file.rows.empty() && file.time <= until && is_committed(file)) {
      files.push_back(file);
      base = file.is_log() ? base : std::max(base, file.slice);
    }
  }
  std::erase_if(files, [&](const DataFile& file) { return file.slice < base; });
  std::ranges::stable_partition(files, [](const DataFile& file) { return !file.is_log(); });
  return files;
}

FileGroup* TableWriter::find_group(const std::string& partition, const std::string& id) {
  const auto groups = partitions_.find(partition);
  if (groups == partitions_.end()) {
    return nullptr;
  }
  const auto group = groups->second.find(id);
  return group == groups->second.end() ? nullptr : &group->second;
}

std::string TableWriter::request(const Paths& partitions, const WriteOptions& options) {
  const Operation operation = options.operation;
  if (!options_.merge_on_read &&
      (operation == Operation::insert_logs || operation > Operation::cluster)) {
    throw std::logic_error("a copy-on-write table has no log files");
  }
  Instant write{.time = tick(),
                .action = action_of(operation, options_.merge_on_read),
                .partitions = partitions,
                .options = options};
  std::set<std::string> scope(partitions.begin(), partitions.end());
  if (operation == Operation::insert_overwrite_table || (is_service(operation) && scope.empty())) {
    for (const auto& [path, groups] : partitions_) {
      scope.insert(path);
    }
  }
  if (is_service(operation)) {
    write.partitions.assign(scope.begin(), scope.end());
  }
  if (operation != Operation::insert && operation != Operation::insert_logs) {
    for (const std::string& partition : scope) {
      choose_targets(write, partition);
    }
  }
  return add_instant(std::move(write)).time;
}

void TableWriter::choose_targets(Instant& write, const std::string& partition) {
  if (write.replaces() && write.action != "clustering") {
    write.targets[partition];  // Hudi names the partition even if it has nothing to replace.
  }
  const auto groups = partitions_.find(partition);
  if (groups == partitions_.end()) {
    return;
  }
  for (auto& [id, group] : groups->second) {
    const std::vector<DataFile> slice = latest_slice(group);
    if (slice.empty() || (write.action.ends_with("compaction") &&
                          (!slice.back().is_log() || !group.compacting.empty()))) {
      continue;
    }
    write.targets[partition].push_back(id);
    if (is_service(write.options.operation)) {
      write.inputs.append_range(slice);
    }
    if (write.action == "compaction") {
      group.compacting = write.time;
    }
  }
}

/// Adds to `write.written` the files that it makes in one partition.
void TableWriter::plan_files(Instant& write, const std::string& partition) {
  const Operation operation = write.options.operation;
  const auto add = [&](DataFile file, bool is_log) {
    file.partition = partition;
    file.time = write.time;
    name_file(file, is_log);
    write.written.push_back(std::move(file));
  };

  const auto targets = write.targets.find(partition);
  const bool has_targets = targets != write.targets.end();
  std::vector<model::Row> clustered;
  for (const std::string& id : has_targets ? targets->second : Paths()) {
    const FileGroup* group = find_group(partition, id);
    const std::vector<DataFile> slice =
        group != nullptr ? latest_slice(*group) : std::vector<DataFile>();
    if (slice.empty()) {
      continue;
    }
    DataFile file{.group = id, .previous = slice.back().slice, .rows = slice.back().rows};
    if (operation == Operation::upsert) {
      for (model::Row& row : file.rows) {
        row = {.key = row.key, .version = row.version + 1, .time = write.time};
      }
    }
    if (write.replaces()) {
      clustered.append_range(file.rows);
    } else {
      add(std::move(file), options_.merge_on_read && operation != Operation::compact);
    }
  }

  if (operation == Operation::cluster && !clustered.empty()) {
    add({.rows = std::move(clustered)}, false);
  }
  if (is_service(operation) || operation == Operation::delete_partition ||
      (operation == Operation::upsert && has_targets)) {
    return;
  }
  for (std::size_t i = 0; i < write.options.new_groups; ++i) {
    add({.rows = {{.key = "row-" + std::to_string(++rows_), .time = write.time}}},
        operation == Operation::insert_logs);
  }
}

/// Fills in the file's name and slice and, for a new file group, its id.
void TableWriter::name_file(DataFile& file, bool is_log) {
  const std::string token = "0-1-" + std::to_string(++files_);
  if (file.group.empty()) {
    file.group = file_id(file.time, files_);
  }
  if (!is_log) {
    file.slice = file.time;
    file.name = file.group + "_" + token + "_" + file.time + ".parquet";
    return;
  }
  file.log_version = 1;
  const FileGroup* group = find_group(file.partition, file.group);
  file.slice = group == nullptr ? file.time : std::max(file.previous, group->compacting);
  if (group != nullptr && layout() == 1) {
    for (const DataFile& other : group->files) {
      if (other.slice == file.slice) {
        file.log_version = std::max(file.log_version, other.log_version + 1);
      }
    }
  }
  file.name = "." + file.group + "_" + (layout() == 1 ? file.slice : file.time) + ".log." +
              std::to_string(file.log_version) + "_" + token;
}

std::string TableWriter::encode(const DataFile& file) {
  if (!file.is_log() && !options_.parquet) {
    return "PAR1";
  }
  if (!no_rows_) {
    no_rows_ = Records::of(options_.schema, /*with_meta_fields=*/true);
  }
  Records records = *no_rows_;
  for (const model::Row& row : file.rows) {
    auto& cells =
        records.rows.emplace_back(partition_cells(options_.partition_fields, file.partition));
    cells["_hoodie_commit_time"] = row.time;
    cells["_hoodie_commit_seqno"] = row.time + "_0_" + std::to_string(records.rows.size());
    cells["_hoodie_record_key"] = cells["id"] = row.key;
    cells["_hoodie_partition_path"] = file.partition;
    cells["_hoodie_file_name"] = file.is_log() ? file.group : file.name;
    cells["ts"] = std::to_string(row.version);
  }
  return file.is_log() ? encode_log(records, file.time) : options_.parquet(records);
}

void TableWriter::write_markers(const Instant& write) {
  if (write.options.markers == Markers::none || write.written.empty()) {
    return;
  }
  const std::string folder = ".hoodie/.temp/" + write.time + "/";
  std::string lines;
  for (const DataFile& file : write.written) {
    if (write.options.markers == Markers::direct) {
      put(folder + marker_of(file), "");
    } else {
      lines += marker_of(file) + "\n";
    }
  }
  if (!lines.empty()) {
    put(folder + "MARKERS.type", "TIMELINE_SERVER_BASED");
    put(folder + "MARKERS0", lines);
  }
}

void TableWriter::run_write(Instant& write) {
  for (const std::string& partition : write.partitions) {
    plan_files(write, partition);
  }
  write_markers(write);

  std::map<bool, std::string> contents;  // The last of a base file and of a log file.
  for (DataFile& file : write.written) {
    const auto [partition, is_new] = partitions_.try_emplace(file.partition);
    if (is_new) {
      const auto depth = file.partition.empty() ? 0 : std::ranges::count(file.partition, '/') + 1;
      put(join_path(file.partition, ".hoodie_partition_metadata"),
          "commitTime=" + write.time + "\npartitionDepth=" + std::to_string(depth) + "\n");
    }
    std::string& bytes = contents[file.is_log()];
    if (bytes.empty() || !options_.reuse_bytes) {
      bytes = encode(file);
    }
    file.size = bytes.size();
    put(join_path(file.partition, file.name), bytes);
    partition->second[file.group].files.push_back(file);
  }
}

/// Brings the file groups to where they are once `write` has completed.
void TableWriter::settle_write(Instant& write) {
  std::vector<FileGroup*> groups;
  for (const auto& [partition, ids] : write.targets) {
    for (const std::string& id : ids) {
      FileGroup* group = groups.emplace_back(find_group(partition, id));
      if (group == nullptr || latest_slice(*group).empty()) {
        throw std::logic_error(write.time + " conflicts with a finished write; roll it back");
      }
    }
  }
  for (FileGroup* group : groups) {
    if (write.replaces()) {
      group->replaced_by = write.time;
    }
    if (group->compacting == write.time) {
      group->compacting.clear();
    }
  }
  write.schema = write.options.recorded_schema.value_or(options_.schema);
}

}  // namespace metasync::writer
