#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "service/approval.h"
#include "service/full_scan_limiter.h"
#include "service/table_status.h"

namespace metasync::service {

/// What is asked of a table beyond a look at its timeline.
struct Requests {
  bool sync = false;                         // Even if the timeline is as it was.
  bool full = false;                         // That sync compares everything, and mends it.
  bool compare = false;                      // The periodic comparison, now.
  std::shared_ptr<const Approval> approval;  // For that sync alone.
  engine::EditedPartitions edited;           // It compares these too.
};

/// What lets a poll go without a listing. See `poll_table`.
struct LastPoll {
  std::uint64_t digest = 0;
  std::optional<std::uint64_t> change_stamp;
  Clock::time_point listed_at;
};

/// What one task for a table leaves for the next.
struct RetryState {
  std::shared_ptr<const runner::ResolvedJob> tried_job;
  std::optional<std::uint64_t> tried_timeline;  // A digest.
  LastPoll last_poll;
  Requests requests;  // Those that are not yet carried out.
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

  /// Calls `add` under the lock. The table's next task takes the requests.
  void ask(const std::function<void(Requests&)>& add) {
    const std::scoped_lock lock(mutex_);
    add(requests_);
  }

  /// Only for the worker that holds the table's work item.
  RetryState retry_state;

 private:
  std::mutex mutex_;
  TableStatus status_;
  Requests requests_;
};

}  // namespace metasync::service
