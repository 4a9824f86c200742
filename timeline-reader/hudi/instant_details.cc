#include "hudi/instant_details.h"

#include <algorithm>
#include <format>
#include <functional>

#include "formats/document.h"
#include "hudi/data_file.h"

namespace metasync::lake {
namespace {

std::string_view file_name(std::string_view path) {
  std::string_view name = path.substr(path.rfind('/') + 1);  // npos + 1 is 0.
  // A file that another tool wrote is listed as <its name>_<time>_hudiext.
  if (constexpr std::string_view kForeign = "_hudiext"; name.ends_with(kForeign)) {
    name.remove_suffix(kForeign.size());
    name = name.substr(0, name.rfind('_'));
  }
  return name;
}

std::string_view kept(std::string_view text, std::pmr::memory_resource& names) {
  char* copy = static_cast<char*>(names.allocate(text.size(), 1));
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

void read_write_stats(Value& stats, Detail detail, PartitionEffect& effect,
                      std::pmr::memory_resource& names) {
  std::string file_id;
  stats.each_item([&](Value& stat) {
    if (detail != Detail::all && !effect.written.empty()) {
      return;
    }
    WrittenFile file;
    file_id.clear();
    stat.each_member([&](std::string_view key, Value& value) {
      if (key == "fileId") {
        file_id = value.text();
      } else if (key == "path") {
        file.name = kept(file_name(value.text()), names);
      }
    });
    // A base file's name starts with its id, and a log file's has it after a dot.
    const std::string_view inside = file.name.substr(file.name.starts_with('.') ? 1 : 0);
    file.file_id =
        inside.starts_with(file_id) ? inside.substr(0, file_id.size()) : kept(file_id, names);
    effect.written.push_back(file);
  });
}

void read_replaced(Value& file_ids, PartitionEffect& effect) {
  file_ids.each_item([&](Value& id) { effect.replaced.emplace_back(id.text()); });
}

/// Cleans and rollbacks describe a partition alike.
void read_deletions(Value& metadata, PartitionEffect& effect) {
  metadata.each_member([&](std::string_view key, Value& value) {
    // A file that "failed" to be deleted was, as a rule, gone already.
    if (key == "successDeleteFiles" || key == "failedDeleteFiles" || key == "deletePathPatterns") {
      value.each_item([&](Value& path) { effect.deleted.emplace_back(file_name(path.text())); });
    } else if (key == "rollbackLogFiles") {
      value.each_member(
          [&](std::string_view path, Value&) { effect.deleted.emplace_back(file_name(path)); });
    } else if (key == "isPartitionDeleted") {
      effect.folder_deleted |= value.flag();
    }
  });
}

std::string partition_path(std::string_view key) {
  std::optional<std::string> path = tidy_relative_path(key);
  if (!path) {
    throw Malformed(std::format("the partition path {:?} leads out of the table", key));
  }
  return *std::move(path);
}

void read_partitions(Value& by_path, const std::function<void(Value&, PartitionEffect&)>& read,
                     InstantDetails& details) {
  by_path.each_member([&](std::string_view key, Value& value) {
    const auto entry = details.partitions.try_emplace(partition_path(key)).first;
    read(value, entry->second);
    if (entry->second.written.empty() && !entry->second.shrinks()) {
      details.partitions.erase(entry);
    }
  });
}

/// A restore holds, for each instant that it undid, a list of rollbacks.
void read_restore(Value& by_instant, InstantDetails& details) {
  by_instant.each_member([&](std::string_view, Value& rollbacks) {
    rollbacks.each_item([&](Value& rollback) {
      rollback.each_member([&](std::string_view key, Value& value) {
        if (key == "partitionMetadata") {
          read_partitions(value, read_deletions, details);
        }
      });
    });
  });
}

/// Whether any partition has a file.
bool skim_writes(Value& by_path, const InstantDetails::PathVisitor& written) {
  bool has_any = false;
  by_path.each_member([&](std::string_view key, Value& stats) {
    bool has_file = false;
    if (written || !has_any) {
      stats.each_item([&](Value&) { has_file = true; });
    }
    has_any |= has_file;
    if (has_file && written) {
      written(partition_path(key));
    }
  });
  return has_any;
}

}  // namespace

void InstantDetails::read_member(std::string_view key, Value& value, Detail detail,
                                 const PathVisitor& written) {
  if (key == "partitionToWriteStats" && detail != Detail::without_writes) {
    read_partitions(
        value,
        [&](Value& stats, PartitionEffect& effect) {
          read_write_stats(stats, detail, effect, *names);
          has_writes |= !effect.written.empty();
        },
        *this);
  } else if (key == "partitionToWriteStats") {
    has_writes = skim_writes(value, written);
  } else if (key == "partitionToReplaceFileIds") {
    read_partitions(value, read_replaced, *this);
  } else if (key == "partitionMetadata") {
    read_partitions(value, read_deletions, *this);
  } else if (key == "hoodieRestoreMetadata") {
    read_restore(value, *this);
  } else if (key == "operationType") {
    operation = value.text();
  } else if (key == "extraMetadata") {
    value.each_member([&](std::string_view name, Value& extra) {
      if (name == "schema") {
        schema = extra.text();
      } else if (name == "latest_schema") {
        internal_schema = extra.text();
      }
    });
  }
}

void InstantDetails::read(Value& metadata, Detail detail, const PathVisitor& written) {
  metadata.each_member(
      [&](std::string_view key, Value& value) { read_member(key, value, detail, written); });
}

InstantDetails InstantDetails::parse(std::string bytes, Detail detail, const PathVisitor& written) {
  InstantDetails details;
  read_document(std::move(bytes), [&](Value& root) { details.read(root, detail, written); });
  return details;
}

}  // namespace metasync::lake
