#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "metasync/lake/storage.h"
#include "support/lake/records.h"

namespace metasync::writer {

/// Partition paths, relative to the table. An unpartitioned table's is "".
using Paths = std::vector<std::string>;

struct TableOptions {
  int version = 9;  // The timeline has layout 2 from version 8.
  bool merge_on_read = false;
  std::string name = "trips";
  std::string database;
  std::vector<std::string> partition_fields;
  bool hive_style = true;
  /// Avro JSON (see `avro_schema`). Empty: id string, ts long, fare double, then the partition
  /// fields as strings.
  std::string schema;
  /// Laid over what the options above put in hoodie.properties. Nullopt removes a key.
  std::map<std::string, std::optional<std::string>> properties;
  /// Give `encode_parquet` for real base files. Unset, they hold four bytes and need no Arrow.
  std::function<std::string(const Records&)> parquet;
  /// For speed: all base files of a write get the bytes of its first, and so do its log files.
  bool reuse_bytes = false;
  /// The writer's clock starts here (2024-01-01, UTC) and moves a second at each reading.
  lake::FileTime start{std::chrono::seconds(1'704'067'200)};
  /// Follow the machine's clock instead.
  bool real_time = false;
};

/// What a write does to each partition that it names. A new file group holds one new row.
enum class Operation : std::uint8_t {
  upsert,       // Updates the rows of each live file group; with none, inserts.
  insert,       // Adds a file group with a base file.
  insert_logs,  // Adds a file group with only a log file. For merge-on-read.
  delete_partition,
  insert_overwrite,
  insert_overwrite_table,  // Also replaces the file groups of every other partition.
  // The table services. If they name no partition, they take all.
  cluster,      // Replaces the live file groups by one with their rows.
  compact,      // Gives a base file to each file group that has log files.
  log_compact,  // Gives each such file group one more log file.
};

enum class Markers : std::uint8_t { timeline_server, direct, none };

struct WriteOptions {
  Operation operation = Operation::upsert;
  Markers markers = Markers::timeline_server;
  std::size_t new_groups = 1;  // How many file groups an insert adds to a partition.
  /// What the commit records as its schema. Nullopt: the table's when the write finishes.
  std::optional<std::string> recorded_schema;
};

struct ArchiveOptions {
  std::size_t keep = 1;  // How many of the latest commits stay.
  bool beyond_savepoint = false;
};

}  // namespace metasync::writer
