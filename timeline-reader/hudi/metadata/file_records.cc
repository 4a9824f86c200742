#include "hudi/metadata/file_records.h"

#include <algorithm>
#include <format>
#include <map>

#include "formats/hfile.h"
#include "hudi/data_file.h"
#include "metasync/lake/avro_schema.h"

namespace metasync::lake {
namespace {

using Header = LogBlock::Header;
using Type = LogBlock::Type;

/// The key of the record whose "files" are the partitions.
constexpr std::string_view kAllPartitions = "__all_partitions__";

/// Of names that are held at once: those of all the logs, or of one record.
void check_count(std::size_t names) {
  constexpr std::size_t kMostNames = 2'000'000;
  if (names > kMostNames) {
    throw Malformed(std::format("its logs, or one partition, name over {} files", kMostNames));
  }
}

struct Record {
  std::string key;
  std::vector<std::string> added;
  std::vector<std::string> deleted;
};

using RecordVisitor = std::function<void(Record)>;

/// In an HFile, the record's own key is blank.
Record read_record(std::string_view key, Value& value) {
  Record record{.key = std::string(key)};
  value.each_member([&](std::string_view field, Value& member) {
    if (field == "key" && key.empty()) {
      record.key = member.text();
    } else if (field == "filesystemMetadata") {
      member.each_member([&](std::string_view name, Value& info) {
        bool is_deleted = false;
        info.each_member([&](std::string_view part, Value& flag) {
          is_deleted |= part == "isDeleted" && flag.flag();
        });
        (is_deleted ? record.deleted : record.added).emplace_back(name);
        check_count(record.added.size() + record.deleted.size());
      });
    }
  });
  return record;
}

void read_hfile(const HFile& file, const AvroType& type, const RecordVisitor& visit) {
  file.each_record([&](std::string_view key, std::string_view bytes) {
    read_avro_value(bytes, type, [&](Value& value) { visit(read_record(key, value)); });
  });
}

void read_block(const LogBlock& block, const RecordVisitor& visit) {
  if (block.is(Type::deletes)) {
    return;  // It deletes a partition's record, and the list of partitions says so too.
  }
  if (!block.is(Type::hfile_data) && !block.is(Type::avro_data)) {
    throw Malformed(std::format("a log block is of the unknown type {}", block.type));
  }
  const AvroSchema schema(block.header(Header::schema));
  if (block.is(Type::avro_data)) {
    block.each_record(schema.root(), [&](Value& value) { visit(read_record("", value)); });
  } else if (!block.content.empty()) {
    read_hfile(HFile(block.content), schema.root(), visit);
  }
}

/// What the logs do to one partition's record in the base file.
struct Change {
  bool replaces_base = false;
  std::map<std::string, bool> exists_by_name;
};

using Changes = std::map<std::string, Change, std::less<>>;

void add_change(Record record, Changes& changes) {
  if (record.key == kAllPartitions) {
    for (const std::string& partition : record.deleted) {
      changes[partition] = {.replaces_base = true};
    }
    return;
  }
  Change& change = changes[record.key];
  for (std::string& name : record.added) {
    change.exists_by_name[std::move(name)] = true;
  }
  for (std::string& name : record.deleted) {
    change.exists_by_name[std::move(name)] = false;
  }
}

void visit_merged(const std::string& key, std::vector<std::string> names, const Change& change,
                  const FolderVisitor& visit) {
  std::erase_if(names, [&](const std::string& name) {
    return change.replaces_base || change.exists_by_name.contains(name);
  });
  for (const auto& [name, exists] : change.exists_by_name) {
    if (exists) {
      names.push_back(name);
    }
  }
  std::ranges::sort(names);
  std::vector<FileStatus> files;
  files.reserve(names.size());
  for (std::string& name : names) {
    files.push_back({.name = std::move(name)});
  }
  // An unpartitioned table's key is ".".
  if (const std::optional<std::string> path = tidy_relative_path(key); path && !files.empty()) {
    visit(*path, files);
  }
}

}  // namespace

void FileRecords::add_log(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view whole = bytes.substr(0, LogBlock::size_from(bytes, bytes.size()));
    if (!LogBlock::is_complete(whole)) {
      throw Malformed("a log block is incomplete");
    }
    bytes.remove_prefix(whole.size());
    LogBlock block = LogBlock::parse(whole);
    if (block.is(Type::command)) {
      // It rolls back the blocks of an instant, which may be written again after it.
      std::erase_if(blocks_, [&](const LogBlock& earlier) {
        return earlier.header(Header::instant_time) == block.header(Header::target_instant_time);
      });
    } else if (!block.header(Header::compacted_block_times).empty()) {
      throw Malformed("its logs are compacted, which metasync does not read");
    } else if (is_committed_(block.header(Header::instant_time))) {
      blocks_.push_back(std::move(block));
    }
  }
}

bool FileRecords::has_block_of(std::string_view time) const {
  return std::ranges::any_of(
      blocks_, [&](const LogBlock& block) { return block.header(Header::instant_time) == time; });
}

void FileRecords::merge(std::optional<std::string_view> base_file,
                        const FolderVisitor& visit) const {
  Changes changes;
  std::size_t names = 0;
  for (const LogBlock& block : blocks_) {
    read_block(block, [&](Record record) {
      check_count(names += 1 + record.added.size() + record.deleted.size());
      add_change(std::move(record), changes);
    });
  }
  if (base_file) {
    const HFile file(*base_file);
    const AvroSchema schema(file.schema());
    read_hfile(file, schema.root(), [&](Record record) {
      if (record.key != kAllPartitions) {
        const auto change = changes.extract(record.key);
        visit_merged(record.key, std::move(record.added), change ? change.mapped() : Change(),
                     visit);
      }
    });
  }
  for (const auto& [key, change] : changes) {
    visit_merged(key, {}, change, visit);
  }
}

}  // namespace metasync::lake
