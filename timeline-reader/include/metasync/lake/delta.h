#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "metasync/lake/schema.h"
#include "metasync/lake/storage.h"
#include "metasync/location.h"

/// Reads a Delta Lake table's log, by Delta's PROTOCOL.md.
namespace metasync::lake::delta {

inline constexpr std::string_view kLogFolder = "_delta_log";
/// The most that `Table::latest_commits` gives.
inline constexpr std::int64_t kLatestCommits = 100;

using Version = std::int64_t;

/// In 20 digits, as in the names of the log's files.
[[nodiscard]] std::string to_digits(Version version);

struct CommitFile {
  Version version = 0;
  std::uint64_t size = 0;
  FileTime modified;
};

struct Protocol {
  std::int64_t reader_version = 0;
  std::int64_t writer_version = 0;
  std::vector<std::string> reader_features;
  std::vector<std::string> writer_features;
};

/// What a commit did.
struct Commit {
  Version version = 0;
  std::string operation;  // Empty if none is recorded.
  FileTime time;          // As it records, else that of its file.
  std::int64_t files_added = 0;
  std::int64_t files_removed = 0;
  bool changes_definition = false;  // It has a metaData or a protocol action.
};

/// What the metaData and protocol actions say at one version.
struct Definition {
  Schema schema;  // Without the fields of the type void.
  std::vector<std::string> partition_columns;
  std::string description;
  Protocol protocol;
};

/// Every failure is a LakeError that names the file. Safe to share between threads.
class Table {
 public:
  /// Reads nothing. `storage` is rooted at `location`.
  Table(Location location, std::shared_ptr<const Storage> storage)
      : location_(std::move(location)), storage_(std::move(storage)) {}

  [[nodiscard]] const Location& location() const { return location_; }
  [[nodiscard]] const Storage& storage() const { return *storage_; }
  /// The full name of a file of the log, for messages.
  [[nodiscard]] std::string describe(std::string_view file) const;

  /// The last few, the oldest first, at a cost that does not grow with the log. Never empty.
  [[nodiscard]] std::vector<CommitFile> latest_commits() const;
  /// All that the log has from `first` on.
  [[nodiscard]] std::vector<CommitFile> commits_from(Version first) const;

  [[nodiscard]] Commit read_commit(const CommitFile& file) const;
  /// Tells the commit from that of another table, or of an earlier one in this folder.
  [[nodiscard]] std::string digest_of(const CommitFile& file) const;
  /// Refuses a table that has a reader feature that we don't know, or that a catalog manages.
  [[nodiscard]] Definition read_definition(Version version) const;

 private:
  Location location_;
  std::shared_ptr<const Storage> storage_;
};

/// Whether the storage is rooted at a table. Spark makes the log's folder long before the first
/// commit, so that alone is none.
[[nodiscard]] bool holds_table(const Storage& storage);

}  // namespace metasync::lake::delta
