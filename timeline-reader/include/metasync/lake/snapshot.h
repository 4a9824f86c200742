#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "metasync/lake/schema.h"
#include "metasync/lake/table.h"
#include "metasync/lake/timeline.h"

namespace metasync::lake {

/// The partitions that some instants name, as sorted relative paths.
struct TouchedPartitions {
  std::vector<std::string> written_only;         // Only written to, so live if they were before.
  std::vector<std::string> replaced_or_deleted;  // Files were replaced or deleted.
};

enum class NotLiveReason : std::uint8_t {
  removed,        // A replace or a clean accounts for every file.
  files_missing,  // The timeline still counts on a file there.
  unrecorded,     // No commit wrote to the partition, though an archived one may have.
};

/// A table as of one listing of its timeline. All else is read on demand, and once.
///
/// A partition is live if it holds a file group that a completed commit wrote and no completed
/// commit replaced. Partitions are relative paths; an unpartitioned table's is "".
///
/// Throws LakeChanged if a writer removes a file that it needs, else LakeError. For one thread.
class Snapshot {
 public:
  explicit Snapshot(Table table);
  Snapshot(Snapshot&&) noexcept;
  Snapshot& operator=(Snapshot&&) noexcept;
  ~Snapshot();

  [[nodiscard]] const Table& table() const;
  [[nodiscard]] const Timeline& timeline() const;

  /// The table's own columns: from the latest commit that has a schema, else the create schema,
  /// else a base file's footer. A partition field that the writer leaves out is as it was created.
  [[nodiscard]] const Schema& schema();
  /// The same, with each field's former names and comment: Spark's inserts drop comments, and only
  /// the internal schemas of schema on read tell a rename. It reads the older commits.
  [[nodiscard]] Schema schema_with_history();

  /// The Avro JSON that `schema` was read from. Empty if it came from a footer.
  [[nodiscard]] std::string_view avro_schema();

  /// Every live partition, sorted, by listing the whole table.
  [[nodiscard]] const std::vector<std::string>& live_partitions();

  /// The same, but where the metadata table is level with the timeline, a folder in which it shows
  /// a live file group is only looked for by name. From then on, all else takes this for the truth.
  [[nodiscard]] const std::vector<std::string>& indexed_partitions();
  /// Lists those of these folders that were only looked for, and corrects `live_partitions`.
  void confirm_live(std::span<const std::string> partitions);

  [[nodiscard]] TouchedPartitions touched_by(std::span<const Instant> instants);

  /// Whether one partition is live. `unseen` may name the instants that completed after all the
  /// others, which spares reading older replacecommits for a file group that is new.
  [[nodiscard]] bool is_live(const std::string& partition, std::span<const Instant> unseen = {});
  /// Lists these partitions in parallel, so that `is_live` knows them.
  void prefetch_liveness(std::span<const std::string> partitions,
                         std::span<const Instant> unseen = {});

  /// The partitions that an active commit wrote to and that are not live, by listing the table.
  /// After `indexed_partitions`, the metadata table speaks for the commits.
  [[nodiscard]] std::set<std::string> written_but_not_live();

  /// Why a partition is not live, as far as the active timeline tells. `unseen` is as above.
  [[nodiscard]] NotLiveReason why_not_live(const std::string& partition,
                                           std::span<const Instant> unseen = {});

  /// The partitions that `wanted` accepts and that the archive leaves with files, or nullopt if it
  /// is damaged. It reads the whole archive.
  [[nodiscard]] std::optional<std::set<std::string>> live_in_archive(
      const std::function<bool(const std::string&)>& wanted);

  /// Whether the folder is as ALTER TABLE ADD PARTITION leaves it: Hudi has marked it as a
  /// partition, it holds nothing else, and no active instant names it.
  [[nodiscard]] bool is_added_empty(const std::string& partition);

  /// Whether any instant has been archived.
  [[nodiscard]] bool has_archive() const;

  /// The operation that a completed commit records, such as "UPSERT", or "".
  [[nodiscard]] std::string_view operation_of(const Instant& commit);

  /// Whether a completed commit changed only the schema, as ALTER TABLE does.
  [[nodiscard]] bool is_ddl(const Instant& commit);

  /// Some partition that was written to, found cheaply; nullopt if there is none.
  [[nodiscard]] std::optional<std::string> any_partition();

  /// The oldest time met so far on a file that is neither committed nor pending (see
  /// Cursor::oldest_uncommitted), or "".
  [[nodiscard]] const std::string& oldest_uncommitted_file() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace metasync::lake
