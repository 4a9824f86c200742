#include "metasync/lake/table_config.h"

#include <algorithm>
#include <format>
#include <map>

#include "hudi/data_file.h"
#include "metasync/errors.h"
#include "metasync/lake/properties.h"
#include "metasync/location.h"
#include "metasync/text.h"

namespace metasync::lake {
namespace {

constexpr int kFirstVersionWithLayout2 = 8;

class Keys {
 public:
  Keys(std::string_view content, std::string_view file) : file_(file) {
    for (Property& property : parse_properties(content)) {
      values_.insert_or_assign(text::lower(property.key), std::move(property.value));
    }
  }

  [[nodiscard]] std::string get(const std::string& key, std::string_view fallback = {}) const {
    const auto found = values_.find(key);
    return found == values_.end() || found->second.empty() ? std::string(fallback) : found->second;
  }

  [[nodiscard]] std::optional<bool> flag(const std::string& key) const {
    const std::string value = get(key);
    const std::optional<bool> parsed = text::to_boolean(value);
    if (!parsed && !value.empty()) {
      reject(key, "true or false");
    }
    return parsed;
  }

  [[nodiscard]] std::string folder(const std::string& key, std::string_view fallback) const {
    const std::optional<std::string> path = tidy_relative_path(get(key, fallback));
    if (!path) {
      reject(key, "a folder inside .hoodie");
    }
    return *path;
  }

  [[noreturn]] void reject(const std::string& key, std::string_view expected) const {
    throw LakeError(std::format("{:?}: {} is {:?}, but must be {}. Correct or restore the file.",
                                file_, key, get(key), expected));
  }

 private:
  std::string_view file_;
  std::map<std::string, std::string> values_;
};

int read_version(const Keys& keys, std::string_view file) {
  const std::string key = "hoodie.table.version";
  const std::optional<std::int64_t> version = text::to_integer(keys.get(key, "0"));
  if (!version || *version < 0) {
    keys.reject(key, "a number");
  }
  if (*version > kNewestTableVersion) {
    throw LakeError(std::format(
        "{:?}: table version {} is newer than {}, the newest that metasync reads. Upgrade "
        "metasync, or have the writer keep hoodie.write.table.version at {}.",
        file, *version, kNewestTableVersion, kNewestTableVersion));
  }
  return static_cast<int>(*version);
}

TableType read_type(const Keys& keys) {
  const std::string key = "hoodie.table.type";
  const std::string name = keys.get(key, to_string(TableType::copy_on_write));
  for (const TableType type : {TableType::copy_on_write, TableType::merge_on_read}) {
    if (text::equal_ignoring_case(name, to_string(type))) {
      return type;
    }
  }
  keys.reject(key, "COPY_ON_WRITE or MERGE_ON_READ");
}

bool has_timestamp_key_generator(const Keys& keys) {
  return text::lower(keys.get("hoodie.table.keygenerator.class") +
                     keys.get("hoodie.table.keygenerator.type"))
      .contains("timestamp");
}

bool has_built_files_partition(const Keys& keys) {
  const auto names_it = [&](const std::string& key) {
    return std::ranges::contains(text::split_list(keys.get(key)), "files");
  };
  return names_it("hoodie.table.metadata.partitions") &&
         !names_it("hoodie.table.metadata.partitions.inflight");
}

std::vector<PartitionField> read_partition_fields(const Keys& keys) {
  std::vector<PartitionField> fields;
  for (const std::string& item : text::split_list(keys.get("hoodie.table.partition.fields"))) {
    fields.push_back(PartitionField::parse(item));
    fields.back().from_time |= has_timestamp_key_generator(keys);
  }
  return fields;
}

}  // namespace

std::string_view to_string(TableType type) {
  return type == TableType::copy_on_write ? "COPY_ON_WRITE" : "MERGE_ON_READ";
}

PartitionField PartitionField::parse(std::string_view text) {
  const std::vector<std::string_view> parts = text::split(text, ':');
  return {.name = std::string(text::trim(parts.front())),
          .from_time =
              parts.size() > 1 && text::equal_ignoring_case(text::trim(parts[1]), "timestamp")};
}

TableConfig TableConfig::parse(std::string_view content, std::string_view file) {
  const Keys keys(content, file);
  TableConfig config{
      .name = keys.get("hoodie.table.name"),
      .database = keys.get("hoodie.database.name"),
      .type = read_type(keys),
      .version = read_version(keys, file),
      .base_file_format = text::upper(keys.get("hoodie.table.base.file.format", "PARQUET")),
      .partition_fields = read_partition_fields(keys),
      .hive_style = keys.flag("hoodie.datasource.write.hive_style_partitioning"),
      .url_encoded = keys.flag("hoodie.datasource.write.partitionpath.urlencode").value_or(false),
      .slash_separated_dates =
          keys.flag("hoodie.datasource.write.slash.separated.date.partitioning").value_or(false),
      .timestamp_key_generator = has_timestamp_key_generator(keys),
      .time_format = keys.get("hoodie.keygen.timebased.output.dateformat",
                              keys.get("hoodie.deltastreamer.keygen.timebased.output.dateformat")),
      .extractor_class = keys.get("hoodie.table.partition_extractor_class"),
      .create_schema = keys.get("hoodie.table.create.schema"),
      .utc_timeline = text::equal_ignoring_case(keys.get("hoodie.table.timeline.timezone"), "utc"),
      .has_file_index = has_built_files_partition(keys),
  };
  if (config.name.empty()) {
    keys.reject("hoodie.table.name", "the table's name");
  }
  if (config.version >= kFirstVersionWithLayout2) {
    config.timeline_layout = 2;
    config.timeline_folder = join_path(".hoodie", keys.folder("hoodie.timeline.path", "timeline"));
    config.archive_folder =
        join_path(config.timeline_folder, keys.folder("hoodie.timeline.history.path", "history"));
  } else {
    config.timeline_folder = ".hoodie";
    config.archive_folder =
        join_path(".hoodie", keys.folder("hoodie.archivelog.folder", "archived"));
  }
  return config;
}

}  // namespace metasync::lake
