#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/sync_state.h"
#include "metasync/catalog/operations.h"
#include "metasync/engine/names.h"
#include "metasync/engine/plan.h"
#include "metasync/engine/settings.h"

namespace metasync::engine {

/// What the lake says of a table's definition and partitions.
struct LakeContent {
  lake::Schema schema;
  lake::Schema meta_columns;
  /// A field with neither a comment nor a former one has never had one.
  bool has_whole_history = false;
  std::vector<source::PartitionKey> keys;
  /// The live partitions: all of them, or those among the candidates of an incremental run.
  std::vector<catalog::Partition> partitions;
  std::map<std::string, std::string> unparsable_paths;  // Why each other live path gives no values.
  /// The partitions that the timeline may call live, and that have no files.
  std::set<std::string> missing;
  source::Paths to_touch;  // Sorted. See Policy::touch_partitions.
  bool dashes = false;     // See SyncState.
  std::string comment;
  catalog::Properties parameters;  // The format's own, and for a publisher its description.
};

/// What the lake says that one catalog table should be.
struct Desired {
  source::View view;
  Location location;
  std::string provider;  // Spark's name for the format.
  std::string refusal;   // See refusal_of.
  /// Absent if the sync state proves that the entry and its partitions are right.
  std::optional<LakeContent> content;
  std::string digest;  // See source_digest.
  source::Cursor cursor;
  bool has_completed_work = false;   // Something has completed since the last sync.
  bool has_archived = false;         // Commits that were synced have been archived since.
  bool skips_entry_changes = false;  // Its columns and parameters are the writer's for now.
  bool waits = false;         // For the writer, so nothing is written unless partitions change.
  bool writer_syncs = false;  // See SyncState.
  bool is_comparison_due = false;
  Deadline now;
  std::string last_commit;
  std::string last_completion;
};

/// What the catalog holds.
struct Observed {
  catalog::Capabilities capabilities;
  bool database_exists = true;
  bool allows_hyphens = false;  // Asked for only where a new entry's name has one.
  std::optional<catalog::Table> entry;
  SyncState state;
  std::optional<std::vector<std::string>> entries;  // For SyncState::entries. Nullopt: they stay.
  /// Why all the partitions were read; empty if only the candidates' were.
  std::string full_because;
  std::vector<catalog::Partition> partitions;
  /// The leases that this run may clear: its own, and those that ended before it began to read.
  std::vector<std::string> releasable_leases;
  /// The one lease is this run's, and the checkpoint is that from which its last attempt began.
  bool resumes = false;
  bool has_other_tool = false;  // It has synced the entry since we did.
  /// Asked for only where a column would be retyped or removed.
  catalog::TypeCheck type_check = catalog::TypeCheck::none;
  /// What the catalog said when it refused such a change in an earlier attempt, or "".
  std::string schema_refusal;
  bool refuses_new_columns = false;  // It did so even for a change that only added some.
};

/// A plan, and the sync state to leave once it is applied.
struct Decision {
  Plan plan;
  SyncState state;
  /// The state only records a comparison or an archiving, which is no change to report.
  bool is_bookkeeping = false;
};

/// What turns `observed` into `desired`. Reads no file, network or clock of its own.
/// Equal states give a plan that writes nothing.
[[nodiscard]] Decision plan(Desired desired, Observed observed, const TableSettings& settings);

/// The state to leave in place of `decision.state` if the catalog has refused these partitions. The
/// entry is then not in step, and the state must not say so.
[[nodiscard]] SyncState state_after_refusals(const Decision& decision, std::set<std::string> paths);

/// Adds a refusal of the whole entry.
void block(Plan& plan, std::string refusal);

[[nodiscard]] bool has_keys(const catalog::Table& entry,
                            const std::vector<source::PartitionKey>& keys);

/// Why an entry can't be synced with the table at `location` at all, or "".
[[nodiscard]] std::string refusal_of(const catalog::Table& entry, const source::Source& table,
                                     const Location& location, const Policy& policy);

/// The parameters with Plan::final_parameters applied.
[[nodiscard]] catalog::Properties with_parameters(catalog::Properties parameters,
                                                  const catalog::Properties& final_parameters);

/// How a refused change of a table's definition can be made.
inline constexpr std::string_view kRecreateRemedy =
    "pass --recreate-table-on-error to build the entry anew, which loses its statistics";

}  // namespace metasync::engine
