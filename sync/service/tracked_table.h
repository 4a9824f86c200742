#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "metasync/runner/tables.h"
#include "service/full_scan_limiter.h"
#include "service/work_queue.h"

namespace metasync::service {

/// One sync, comparison or repair of a Hudi table, over all its catalog tables.
struct RunSummary {
  std::string_view kind;  // "sync", "verify" or "repair".
  Trigger trigger = Trigger::poll;
  Time began = std::chrono::system_clock::now();
  std::chrono::duration<double> took{};
  engine::Status status = engine::Status::unchanged;
  engine::Counts counts;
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

/// What is known of one table.
struct TableStatus {
  std::string id;
  /// Never null. It is another object whenever the table's settings or name change.
  std::shared_ptr<const runner::ResolvedJob> resolved;
  std::shared_ptr<const source::Source> table;  // Null unless the last poll could read it.
  bool is_watched = false;
  std::optional<Time> polled_at;
  std::optional<Time> behind_since;  // When a change that is not yet synced was first seen.
  std::optional<std::string> last_commit;
  std::optional<std::string> last_synced;
  std::string error;  // Empty once a sync has succeeded.
  std::optional<RunSummary> last_failure;
  bool drift = false;            // As the last full comparison found it.
  std::vector<RunSummary> runs;  // The latest first.
  /// Its entries when it last had them all, and its last commit then.
  std::vector<catalog::TableName> entries;
  std::optional<std::string> entries_commit;
  bool is_absent = false;  // The last run found no entry, and made none.
  bool waits = false;      // For a writer to make its own change to the catalog.

  /// With no view's suffix. It is not the job's if the entries were found under another.
  [[nodiscard]] catalog::TableName name() const;

  [[nodiscard]] double lag_seconds() const {
    const Time now = std::chrono::system_clock::now();
    return std::max(0.0, std::chrono::duration<double>(now - behind_since.value_or(now)).count());
  }
};

/// Whether the run wrote all that it could: a refused column or partition holds back only itself.
[[nodiscard]] bool was_applied(const engine::Outcome& outcome);
/// Takes in which entries a run found or made.
void note_entries(TableStatus& status, std::span<const engine::Outcome> outcomes);
/// The job's settings, with the entries that the table is known by.
[[nodiscard]] engine::TableSettings settings_for(const TableStatus& status,
                                                 const runner::ResolvedJob& resolved);

/// What one task for a table leaves for the next.
struct RetryState {
  std::shared_ptr<const runner::ResolvedJob> tried_job;
  std::optional<std::uint64_t> tried_timeline;  // A digest.
  /// When to sync even if nothing changed, and the trigger of that timer.
  std::optional<Clock::time_point> again_at;
  Trigger retry_trigger = Trigger::retry;
  int failures = 0;
  bool is_catalog_unavailable = false;  // The last sync met a silent catalog.
  bool is_postponed = false;            // The sync is long work, and found no room.
  bool waits = false;                   // As `TableStatus::waits`.
  bool awaits_files = false;            // As `Outcome::awaits_files`.
  std::optional<Time> missing_since;    // As `EntrySearch::missing_since`.
  std::optional<Time> asked_at;         // When a run that is still postponed was asked for.
  TableSize size = TableSize::small;    // As last measured.

  bool is_comparison_due = false;
  std::optional<Clock::time_point> compare_at;
  Clock::time_point compare_not_before;
  Clock::time_point recheck_at;  // If drift stands.

  std::vector<std::string> warnings;  // Those already logged.
  /// The events that are not yet dealt with, and the most urgent trigger since the last that was.
  std::vector<Ack> acks;
  std::optional<Trigger> trigger;
};

/// One table of the service.
class TrackedTable {
 public:
  explicit TrackedTable(TableStatus status) : status_(std::move(status)) {}

  /// Calls `use(TableStatus&)` under a lock, and returns its result.
  template <typename Use>
  auto with(Use use) {
    const std::scoped_lock lock(mutex_);
    return use(status_);
  }
  [[nodiscard]] TableStatus status() {
    return with([](const TableStatus& status) { return status; });
  }
  [[nodiscard]] std::shared_ptr<const runner::ResolvedJob> resolved() {
    return with([](const TableStatus& status) { return status.resolved; });
  }
  [[nodiscard]] std::shared_ptr<const source::Source> table() {
    return with([](const TableStatus& status) { return status.table; });
  }

  /// Only for the worker that holds the table's work item.
  RetryState retry_state;

 private:
  std::mutex mutex_;
  TableStatus status_;
};

}  // namespace metasync::service
