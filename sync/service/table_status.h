#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "metasync/runner/tables.h"
#include "report/audit_log.h"
#include "report/plan_diff.h"
#include "service/work_queue.h"

namespace metasync::service {

/// One sync, comparison or repair of a table, over all its catalog tables.
struct RunSummary {
  std::string_view kind;  // "sync", "verify" or "repair".
  Trigger trigger = Trigger::poll;
  Time began = std::chrono::system_clock::now();
  std::chrono::duration<double> took{};
  engine::Status status = engine::Status::unchanged;
  engine::Counts counts;     // Summed over the entries.
  engine::Counts per_entry;  // The most that any one of them had.
  std::string error;
  bool misconfigured = false;
  bool catalog_unavailable = false;
  bool drift = false;

  /// The status, but a comparison that worked says "drift" or "unchanged".
  [[nodiscard]] std::string_view result() const {
    if (kind == "verify" && status != engine::Status::failed) {
      return drift ? "drift" : "unchanged";
    }
    return engine::to_string(status);
  }
};

/// What the last comparison that found drift found.
struct DriftReport {
  Time found_at;
  engine::Counts counts;
  std::vector<report::Difference> examples;  // `before` is the catalog's side.
};

/// A table's status in the routes, the metrics and the console, the most pressing first.
enum class Health : std::uint8_t {
  failed,
  drift,
  behind,
  waiting,
  gone,
  paused,
  dropped,
  unregistered,
  current,
  skipped
};

inline constexpr auto kHealthNames =
    std::to_array<std::string_view>({"failed", "drift", "behind", "waiting", "gone", "paused",
                                     "dropped", "unregistered", "current", "skipped"});

/// What is known of one table.
struct TableStatus {
  std::string id;
  /// Never null. It is another object whenever the table's settings or name change.
  std::shared_ptr<const runner::ResolvedJob> resolved;
  std::shared_ptr<const source::Source> table;  // Null unless the last poll could read it.
  std::optional<Time> polled_at;
  std::optional<Time> behind_since;  // Since when the catalog has lacked a change.
  std::optional<std::string> last_commit;
  std::optional<Time> last_completed;  // When that commit did.
  std::optional<std::string> last_synced;
  std::string sync_error;        // Empty once a sync has succeeded.
  std::string comparison_error;  // Empty once a full comparison has.
  std::shared_ptr<const RunSummary> last_failure;
  std::optional<Time> compared_at;
  std::shared_ptr<const DriftReport> last_drift;
  std::vector<RunSummary> runs;  // The latest first.
  /// Its entries when it last had them all, and its last commit then.
  std::vector<catalog::TableName> entries;
  std::optional<std::string> entries_commit;
  std::vector<catalog::TableName>
      absent;  // Those that the last run did not find, and did not make.
  bool is_watched = false;
  bool drift = false;    // The last full comparison found some, and it stands.
  bool is_gone = false;  // As `Outcome::is_gone`.
  bool waits = false;    // For a writer to make its own change to the catalog.
  bool is_paused = false;

  /// With no view's suffix. It is not the job's if the entries were found under another.
  [[nodiscard]] catalog::TableName name() const;
  [[nodiscard]] const std::string& error() const {
    return sync_error.empty() ? comparison_error : sync_error;
  }
  [[nodiscard]] Health health() const;
  [[nodiscard]] double lag_seconds(Time now = std::chrono::system_clock::now()) const;
  [[nodiscard]] report::AuditLog::Subject subject(Trigger trigger) const;
};

/// Whether the run wrote all that it could: a refused column or partition holds back only itself.
[[nodiscard]] bool was_applied(const engine::Outcome& outcome);
/// The earliest that any outcome gives.
[[nodiscard]] std::optional<Time> earliest(std::span<const engine::Outcome> outcomes,
                                           std::optional<Time> engine::Outcome::* field);

/// Takes in which entries a run found or made.
void note_entries(TableStatus& status, std::span<const engine::Outcome> outcomes);
/// Takes in what else a run means for the table. A comparison is a sync too.
void note_run(TableStatus& status, const RunSummary& run, std::span<const engine::Outcome> outcomes,
              bool was_comparison);

/// The job's settings, with the entries that the table is known by.
[[nodiscard]] engine::TableSettings settings_for(const TableStatus& status,
                                                 const runner::ResolvedJob& resolved);

}  // namespace metasync::service
