#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/operations.h"
#include "metasync/engine/plan.h"
#include "metasync/engine/settings.h"
#include "metasync/errors.h"
#include "metasync/source/formats.h"

namespace metasync::engine {

/// What a run takes from its surroundings.
struct Environment {
  std::function<std::shared_ptr<const lake::Storage>(const Location&)> open_storage =
      lake::open_storage;
  /// Set this to sync a table format of your own.
  std::function<std::shared_ptr<const source::Source>(
      const Location&, const std::shared_ptr<const lake::Storage>&, const source::TableFormats&)>
      open_source = source::open;
  /// If set, called on another thread while the table is first opened. It may use the catalog.
  std::function<void()> while_opening;
  std::function<std::chrono::system_clock::time_point()> now = std::chrono::system_clock::now;
  /// If set, called before the first and after each batch of partition writes.
  std::function<void(const catalog::TableName&, std::size_t done, std::size_t total)> progress;
  /// If set, called before a run lists the whole table or rewrites all its partitions, while it
  /// has no lease or transaction open. It may block. What it throws that is no Error ends the run,
  /// and reaches the caller.
  std::function<void()> before_full_scan;
  /// If set, called with each of a table's plans before any is applied. An Error that it throws
  /// fails the run.
  std::function<void(const Plan&)> before_apply;
};

/// The folder that a table's entries point at holds no table, though the storage is there.
class TableGone : public LakeError {
 public:
  using LakeError::LakeError;
};

/// Opens the table that `settings` names. Throws ConfigError or LakeError.
[[nodiscard]] std::shared_ptr<const source::Source> open_table(const TableSettings& settings,
                                                               const Environment& environment = {});

/// Where the catalog should say that the table is: its base path, through the location map.
[[nodiscard]] Location catalog_location(const TableSettings& settings);

/// The reverse: where we read a location that the catalog gives.
[[nodiscard]] Location lake_location(const Location& registered,
                                     std::span<const LocationAlias> location_map);

enum class Status : std::uint8_t { created, updated, unchanged, skipped, failed };

[[nodiscard]] std::string_view to_string(Status status);

struct Counts {
  std::size_t columns_added = 0;
  std::size_t partitions_added = 0;
  std::size_t partitions_updated = 0;
  std::size_t partitions_dropped = 0;

  bool operator==(const Counts&) const = default;
};

/// What the periodic full comparison found that the new commits do not account for.
struct Drift {
  bool found = false;
  bool repaired = false;
  Counts counts;
  PartitionChanges examples;  // The first few of each kind, as the changes that mend them.
};

/// How it went, or would go, for one catalog table.
struct Outcome {
  /// Its name is always set; the table part is empty if the lake could not be read to learn it.
  Plan plan;
  Status status = Status::unchanged;
  Counts counts;                               // Zero if it failed before any write.
  std::optional<std::string> last_commit;      // The lake's.
  std::optional<std::string> last_commit_key;  // See Snapshot.
  /// Whether the catalog differs from the lake. Our own sync state does not count.
  bool drift = false;
  std::string error;                 // Set if it failed.
  bool misconfigured = false;        // The error was a ConfigError.
  bool catalog_unavailable = false;  // The error was a catalog that did not answer.
  /// Another run's lease stands. If that run dies, only a later sync can undo what it wrote.
  bool has_other_lease = false;

  using Time = std::chrono::system_clock::time_point;
  std::optional<Drift> comparison;      // Set if this run made the periodic comparison.
  std::optional<Time> next_comparison;  // When that is due. Nullopt if never, or not known.
  /// Something was left for a writer to do first (see Policy::ddl_grace). Sync again at this time.
  std::optional<Time> waits_until;
  /// A partition that the timeline calls live has no files. Each run looks at it again.
  bool awaits_files = false;
  /// There is no entry, and none was made: the status is `skipped`.
  bool is_absent = false;
  /// The table was found by its entry, and has left the lake: the status is `skipped`.
  bool is_gone = false;

  // What the entry said when the run began.
  std::optional<std::string> last_synced;
  std::vector<std::string> new_commits;  // Those that it lacked.
  std::optional<Time> behind_since;      // When the first of them completed.

  // What its sync state says now.
  std::optional<Time> compared_at;
  bool has_standing_drift = false;  // That comparison found drift, and did not mend it.

  bool has_applied = false;  // `plan` changed the catalog, and all of it went through.
  /// The plans that a conflict, a refusal or a lost reply cut short. Part of each may be written.
  std::vector<Plan> interrupted;
};

/// Brings every catalog table of one table up to date. A failure is reported in the outcomes,
/// never thrown. If one table's plan is refused, none of them is written.
[[nodiscard]] std::vector<Outcome> sync_table(const TableSettings& settings,
                                              catalog::MetaSyncOperations& catalog,
                                              const Environment& environment = {});

/// What `sync_table` would do. Writes nothing. With Policy::full, this is `verify`.
[[nodiscard]] std::vector<Outcome> plan_table(const TableSettings& settings,
                                              catalog::MetaSyncOperations& catalog,
                                              const Environment& environment = {});

/// One of the catalogs that a table goes to. All name the same base path.
struct Target {
  const TableSettings* settings = nullptr;
  catalog::MetaSyncOperations* catalog = nullptr;
};

/// `sync_table` and `plan_table` for each target, from one snapshot of the lake. A target that
/// fails stops no other, and one that must start again takes a newer snapshot.
[[nodiscard]] std::vector<std::vector<Outcome>> sync_targets(std::span<const Target> targets,
                                                             const Environment& environment = {});
[[nodiscard]] std::vector<std::vector<Outcome>> plan_targets(std::span<const Target> targets,
                                                             const Environment& environment = {});

}  // namespace metasync::engine
