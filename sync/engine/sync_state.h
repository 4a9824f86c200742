#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/model.h"
#include "metasync/engine/entry_status.h"
#include "metasync/engine/settings.h"

namespace metasync::engine {

using Deadline = std::chrono::sys_time<std::chrono::milliseconds>;

/// What an entry was last brought in step with.
struct Checkpoint {
  // See the functions of these names.
  std::string source_digest;
  std::string entry_digest;
  std::string watermark_digest;
  source::Cursor cursor;

  bool operator==(const Checkpoint&) const = default;
};

/// The parts of an entry that others may write too, and that are ours to remove.
struct Ownership {
  bool spark = false;
  /// The positions, among the columns and then the partition keys, of comments from the schema.
  std::vector<std::size_t> comments;
  /// We made the entry, and no other tool syncs it, so any column may get the schema's comment.
  bool new_comments = false;
  bool table_comment = false;

  bool operator==(const Ownership&) const = default;
};

/// Partitions that the timeline calls live, and that have no files. Each run looks at them.
struct MissingPartitions {
  std::vector<std::string> paths;
  bool has_more = false;  // Than the state holds, so each run compares everything.

  [[nodiscard]] bool empty() const { return paths.empty() && !has_more; }
  bool operator==(const MissingPartitions&) const = default;
};

/// The most bytes that each list of paths or names takes in the state.
inline constexpr std::size_t kMaxListBytes = 1200;

/// The table parameter `metasync.state`. Being one parameter, a conditional write guards all of it.
struct SyncState {
  /// Grows with each write, so that a run can tell that another has been here.
  std::uint64_t serial = 0;
  /// Absent while partitions are being written, and after a run that left some undone.
  std::optional<Checkpoint> checkpoint;
  Ownership owned;
  /// The runs that may be writing partitions, by their ids.
  std::map<std::string, Deadline> leases;
  /// A replacement of this entry is being built, or this is that replacement.
  bool recreating = false;
  std::optional<Deadline> compared;  // When everything was last compared.
  bool drifted = false;              // That found drift, which has not been mended.
  MissingPartitions missing;
  std::vector<std::string> refused;  // The live partitions that the catalog can't take.
  /// All the table's entries, as "database.table", if they are not those of its default name.
  std::vector<std::string> entries;
  bool dashes = false;  // Its partitions' values have dashes for slashes, as Hudi's tool gives.
  bool writer_syncs = false;  // See WriterSync::is_on.

  bool operator==(const SyncState&) const = default;

  /// Empty if the entry has none that this release can read.
  [[nodiscard]] static SyncState of(const catalog::Table& entry);
  /// JSON of at most 4,000 characters.
  [[nodiscard]] std::string text() const;
};

/// As many of `items` as kMaxListBytes holds, in their order.
[[nodiscard]] std::vector<std::string> truncated_list(const std::set<std::string>& items);

/// Covers which table this is, where it is, and all that decides how it is mapped.
[[nodiscard]] std::string source_digest(const source::Source& table, const TableSettings& settings);

/// Covers what we manage in an entry. While it holds, and no commit is new, a run need not read the
/// schema.
[[nodiscard]] std::string entry_digest(const catalog::Table& entry,
                                       const MappingSettings& settings);

/// Whether the parameter is the state or a watermark.
[[nodiscard]] bool is_kept_by_sync(std::string_view key);

/// Covers Hudi's watermarks, and so shows up a sync by another tool.
[[nodiscard]] std::string watermark_digest(const catalog::Table& entry);

}  // namespace metasync::engine
