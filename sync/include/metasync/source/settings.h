#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "metasync/catalog/model.h"

namespace metasync::source {

enum class TableFormat : std::uint8_t { hudi, delta };
/// The formats that a table may have. A folder that is of several has the first.
using TableFormats = std::vector<TableFormat>;

[[nodiscard]] inline TableFormats all_formats() { return {TableFormat::hudi, TableFormat::delta}; }

/// Which views of a merge-on-read table get an entry.
enum class Strategy : std::uint8_t { all, read_optimized, real_time };

struct ViewSettings {
  Strategy strategy = Strategy::all;
  bool skip_ro_suffix = false;
  std::optional<bool> snapshot_with_table_name;  // Nullopt: true.
  bool has_one_entry = false;                    // The catalog takes no more than that for a table.
};

/// How partition paths become partition values. Empty or nullopt: as the table itself says.
struct PartitionSettings {
  std::vector<std::string> fields;
  std::string extractor_class;  // One of Hudi's, with or without its package.
  std::string pattern;          // A regular expression with one group per key.
  std::optional<bool> decode;
  std::optional<bool> hive_style;
  bool skip = false;  // Register no partitions.
};

/// What an entry holds. Each member is in the sync state's digest, so a change to any of them has
/// the table compared in full.
struct MappingSettings {
  std::string base_file_format;  // Empty: as the table says.
  PartitionSettings partitions;
  /// Nullopt: an existing column keeps its type, and a new one follows the entry's other timestamp
  /// columns. With none to follow, it is `timestamp`.
  std::optional<bool> support_timestamp;
  bool omit_meta_fields = false;
  /// Nullopt: a new entry follows the schema's comments, and so do the new columns of any other.
  std::optional<bool> sync_comments;
  bool pre_apache_input_format = false;
  bool spark_data_source = true;
  std::string spark_version;
  std::size_t spark_schema_part_length = 4000;  // Zero: Spark's copy is left to Spark.
  catalog::Properties table_properties;
  catalog::Properties serde_properties;
};

}  // namespace metasync::source
