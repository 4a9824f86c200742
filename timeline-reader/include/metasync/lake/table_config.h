#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace metasync::lake {

inline constexpr int kNewestTableVersion = 9;

enum class TableType : std::uint8_t { copy_on_write, merge_on_read };

/// "COPY_ON_WRITE" or "MERGE_ON_READ".
[[nodiscard]] std::string_view to_string(TableType type);

struct PartitionField {
  std::string name;
  bool from_time = false;  // Its folders are a time in `TableConfig::time_format`.

  /// Reads "name", "name:SIMPLE" or "name:TIMESTAMP".
  [[nodiscard]] static PartitionField parse(std::string_view text);
  bool operator==(const PartitionField&) const = default;
};

/// What hoodie.properties says. An empty string means that it says nothing.
struct TableConfig {
  std::string name;
  std::string database;
  TableType type = TableType::copy_on_write;
  int version = 0;
  std::string base_file_format = "PARQUET";
  std::vector<PartitionField> partition_fields;
  std::optional<bool> hive_style;
  bool url_encoded = false;
  bool slash_separated_dates = false;    // Each dash of a value is a slash in its path.
  bool timestamp_key_generator = false;  // Rather than a custom one with a TIMESTAMP field.
  std::string time_format;
  std::string extractor_class;
  std::string create_schema;
  int timeline_layout = 1;
  std::string timeline_folder;  // This and `archive_folder` are relative to the base path.
  std::string archive_folder;
  bool utc_timeline = false;
  bool has_file_index = false;  // The metadata table has its partition `files`, fully built.

  /// Throws LakeError, naming `file`, for a missing or bad key or a version newer than we know.
  [[nodiscard]] static TableConfig parse(std::string_view content, std::string_view file);
};

}  // namespace metasync::lake
