#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/lake/delta.h"

namespace metasync::lake::delta {

inline constexpr std::string_view kLastCheckpoint = "_last_checkpoint";

[[nodiscard]] std::string commit_name(Version version);
/// From the table's folder.
[[nodiscard]] std::string path_in_log(std::string_view name);

/// The files of a log, by their versions.
struct LogListing {
  struct Compaction {
    Version first = 0;
    std::string name;
  };

  /// Lists those from `first` on.
  LogListing(const Storage& storage, Version first);

  std::map<Version, CommitFile> commits;
  /// The parts of each checkpoint that is whole.
  std::map<Version, std::vector<FileStatus>> checkpoints;
  /// A part that each of the others lacks.
  std::map<Version, std::string> missing_parts;
  std::map<Version, std::string> checksums;
  std::map<Version, Compaction> compactions;  // The longest that ends at each version.
};

/// The version that _last_checkpoint names. The file is only a hint, and writers overwrite it in
/// place, so it counts as absent if it is damaged.
[[nodiscard]] std::optional<Version> read_last_checkpoint(const Storage& storage);

[[noreturn]] void throw_missing(const Table& table, std::string_view name);

}  // namespace metasync::lake::delta
