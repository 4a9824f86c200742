#pragma once

#include <any>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace metasync::catalog {

using Properties = std::map<std::string, std::string, std::less<>>;

/// Table parameters that Hudi's own sync keeps.
inline constexpr std::string_view kLastCommitKey = "last_commit_time_sync";
inline constexpr std::string_view kLastCompletionKey = "last_commit_completion_time_sync";
inline constexpr std::string_view kLastReplicatedKey = "last_replication_timestamp";

/// The metastore's time stamp on a table or partition, in seconds.
inline constexpr std::string_view kDdlTimeKey = "transient_lastDdlTime";

/// The value of a partition whose field is null.
inline constexpr std::string_view kDefaultPartition = "__HIVE_DEFAULT_PARTITION__";

/// Both parts are in lower case, as the metastore keeps them.
struct TableName {
  std::string database;
  std::string table;

  [[nodiscard]] std::string text() const { return database + "." + table; }
  auto operator<=>(const TableName&) const = default;
};

struct Column {
  std::string name;     // In lower case.
  std::string type;     // In Hive's spelling.
  std::string comment;  // Empty if there is none.

  bool operator==(const Column&) const = default;
};

/// The classes that read and write a table's files.
struct Formats {
  std::string input;
  std::string output;
  std::string serde;

  bool operator==(const Formats&) const = default;
};

/// A table's entry, as far as we read or change it.
struct Table {
  TableName name;
  std::string type = "EXTERNAL_TABLE";
  std::string owner;
  std::string location;
  std::vector<Column> columns;
  std::vector<Column> partition_keys;
  Formats formats;
  Properties serde_parameters;
  Properties parameters;
  /// The back end's own record of the entry, so that an update keeps the fields not named above.
  std::any native;

  /// A table parameter's value, or "".
  [[nodiscard]] std::string parameter(std::string_view key) const {
    const auto found = parameters.find(key);
    return found == parameters.end() ? "" : found->second;
  }
};

/// Unescaped, in partition-key order. An empty value is stored, and read, as kDefaultPartition.
using PartitionValues = std::vector<std::string>;

struct Partition {
  PartitionValues values;
  /// Relative to the table's location. For a folder that is not below it, the full location,
  /// which has a scheme or a leading slash (see partitions.h).
  std::string path;
  /// Set by reads: its columns' names or types, or its formats, are not the table's.
  bool stale = false;

  auto operator<=>(const Partition&) const = default;
};

}  // namespace metasync::catalog
