#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/lake/delta.h"

namespace metasync::lake::delta {

/// The metaData and protocol actions of one or more files.
struct Actions {
  struct Metadata {
    std::string schema;  // As JSON.
    std::vector<std::string> partition_columns;
    std::string description;
  };

  std::optional<Metadata> metadata;
  std::optional<Protocol> protocol;
  // The names of the files that hold them.
  std::string metadata_file;
  std::string protocol_file;

  [[nodiscard]] bool has_both() const { return metadata && protocol; }
  /// Takes what this lacks.
  void add_older(Actions older);
};

// These throw LakeError for a damaged file, and LakeChanged for one that has gone.

/// A commit, a log compaction file or a JSON checkpoint. Adds the rest that it says to `commit`.
[[nodiscard]] Actions read_json_actions(const Table& table, const std::string& name,
                                        Commit* commit = nullptr);
[[nodiscard]] Actions read_parquet_actions(const Table& table, const FileStatus& file);

/// A version checksum file only saves reading others, so one that is damaged gives nothing.
[[nodiscard]] Actions read_checksum(const Table& table, const std::string& name);

[[noreturn]] void throw_damaged(const Table& table, std::string_view name, std::string_view cause);
[[noreturn]] void throw_removed(const Table& table, std::string_view name);

}  // namespace metasync::lake::delta
