#pragma once

#include <chrono>
#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/lake/schema.h"
#include "metasync/source/settings.h"

namespace metasync::source {

using Time = std::chrono::system_clock::time_point;
/// Of partitions' folders, relative to the table's.
using Paths = std::vector<std::string>;
/// What a sync has seen of a table, as a JSON object of up to 1,200 bytes. It goes into the sync
/// state, beside the members `source`, `entry` and `watermarks`.
using Cursor = std::string;

struct Commit {
  std::string id;  // As text, a later commit's is greater.
  Time written;
  std::string completion;  // As `last_completion` gives it, if the table records one for each.
};

enum class Operation : std::uint8_t { write, alter_schema, drop_partitions, table_service };

/// What has happened to a table since a cursor, as far as a listing tells.
struct Changes {
  std::string unknown_because;      // If this is not empty, everything is compared.
  std::vector<Commit> commits;      // Those that are surely new, even then.
  bool has_completed_work = false;  // Those, or other work that has completed, such as a clean.
  bool needs_reading = false;       // The schema or the partitions may have changed.
  bool has_archived = false;        // The cursor is ageing, so a new one should be stored.
};

/// The partitions that those changes name. Each list is sorted.
struct Touched {
  Paths written_only;         // Only written to, so live if they were before.
  Paths replaced_or_deleted;  // Files were replaced or deleted.
};

struct PartitionKey {
  std::string name;                   // As the lake spells it.
  std::optional<std::string> sample;  // A value that its type must hold.
  bool is_text_to_spark = false;      // Whatever its field's type.
};

/// A table's partition keys, and how its paths give their values.
class Partitioning {
 public:
  virtual ~Partitioning() = default;

  [[nodiscard]] virtual std::vector<PartitionKey> keys() const = 0;
  /// The error says why the path gives none, and the remedy.
  [[nodiscard]] virtual std::expected<catalog::PartitionValues, std::string> values_at(
      std::string_view path) const = 0;
  /// The values under which the catalog may list this path: ours, and those of other tools.
  [[nodiscard]] virtual std::vector<catalog::PartitionValues> candidate_values(
      std::string_view path) const;
  /// Called before an entry gets these keys. Throws ConfigError if the settings name wrong ones.
  virtual void check_keys() const {}
};

/// Whether the path is of one key's value, which is no date, and `value` has dashes for its
/// slashes. Hudi's tool, and our first release, registered such values.
[[nodiscard]] bool has_dashes_for_slashes(std::string_view path, std::string_view value);
/// Such as "2024/05" or "2024/5/6/07".
[[nodiscard]] bool is_date_path(std::string_view path);

/// A table at one moment. Throws LakeChanged if a writer removes a file that it needs, and the run
/// then starts again. For one thread.
class Snapshot {
 public:
  virtual ~Snapshot() = default;

  /// The completed commits, the oldest first. Old ones may be left out.
  [[nodiscard]] virtual const std::vector<Commit>& commits() const = 0;
  /// The table's own columns, partition fields included.
  [[nodiscard]] virtual const lake::Schema& schema() = 0;
  /// `entry` is the one that is synced, if it exists. With `dashes`, its values have those for
  /// slashes.
  [[nodiscard]] virtual std::unique_ptr<Partitioning> partitioning(
      const MappingSettings& mapping, const std::optional<catalog::Table>& entry, bool dashes) = 0;
  /// Every partition that holds rows, sorted. A listing that is cut short must throw.
  [[nodiscard]] virtual Paths live_partitions() = 0;

  [[nodiscard]] std::optional<std::string> last_commit() const;
  /// Unlike its id, this differs from that of any commit of an earlier table in the same folder.
  [[nodiscard]] virtual std::optional<std::string> last_commit_key() { return last_commit(); }

  /// For a full comparison on a store: as `live_partitions`, but an index of the table's may vouch
  /// for a partition. The other call is given those that the catalog lacks, checks them, and
  /// returns all that are live.
  [[nodiscard]] virtual Paths indexed_partitions() { return live_partitions(); }
  [[nodiscard]] virtual std::optional<Paths> confirm_live(const Paths& /*unregistered*/) {
    return std::nullopt;  // All stand.
  }

  // What has changed. By default, any new commit has everything compared.

  /// `before` is the cursor that this run began from, or is empty if it compares everything.
  [[nodiscard]] virtual Cursor cursor(const Cursor& before);
  [[nodiscard]] virtual Changes changes_since(const Cursor& cursor);
  /// The error says why everything must be compared after all.
  [[nodiscard]] virtual std::expected<Touched, std::string> touched_since(const Cursor&) {
    return {};
  }
  /// The partitions that these commits wrote to, sorted. By default that is not known.
  [[nodiscard]] virtual Paths written_by(std::span<const Commit> /*commits*/) { return {}; }
  /// `since` may be empty. If not, it spares reading what came before it.
  [[nodiscard]] virtual Paths live_among(const Paths& paths, const Cursor& since);

  // Partitions whose files may only be away. Their drop is not explained, and they are put back
  // when the files return. `before` were so at the last sync, and the catalog has `listed`.

  /// For a full comparison. The table may be a copy that is under way if it `is_new_here`.
  [[nodiscard]] virtual std::set<std::string> all_missing(
      const Paths& before, std::span<const catalog::Partition> listed, bool is_new_here);
  /// For an incremental run, whose candidates that are not live are `dead`.
  [[nodiscard]] virtual std::set<std::string> still_missing(
      const Paths& before, std::span<const catalog::Partition> /*listed*/, const Paths& /*dead*/,
      const Cursor& /*since*/) {
    return {before.begin(), before.end()};
  }
  /// Whether a folder with no rows is one that ALTER TABLE ADD PARTITION made.
  [[nodiscard]] virtual bool is_added_empty(const std::string& /*path*/) { return false; }
  /// Called last before these are dropped. Throws LakeChanged if one has come alive.
  virtual void confirm_dead(const Paths& /*paths*/) {}

  // More about the entry.

  /// The format's own columns, which go first.
  [[nodiscard]] virtual lake::Schema meta_columns(const std::optional<catalog::Table>&) {
    return {};
  }
  /// The schema with each field's former names and comment.
  [[nodiscard]] virtual lake::Schema schema_with_history() { return schema(); }
  /// Whether a field with no comment in that has never had one.
  [[nodiscard]] virtual bool has_whole_history() { return true; }
  /// The table's own comment, or "".
  [[nodiscard]] virtual std::string comment() { return ""; }
  /// The format's own parameters of an entry.
  [[nodiscard]] virtual catalog::Properties parameters() { return {}; }
  /// Those that a publisher's entry gets besides.
  [[nodiscard]] virtual catalog::Properties description(const MappingSettings&) { return {}; }
  /// The entry's second watermark.
  [[nodiscard]] virtual std::string last_completion() const { return last_commit().value_or(""); }

  // What writers did, and when. The service gives them time to change the catalog first.

  [[nodiscard]] virtual Operation operation_of(const Commit&) { return Operation::write; }
  [[nodiscard]] virtual Time completion_of(const Commit& commit) const { return commit.written; }
  /// When the table may have been created or renamed; `now` if that is still going on.
  [[nodiscard]] virtual std::vector<Time> creation_times(Time /*now*/) { return {}; }
};

}  // namespace metasync::source
