#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "metasync/fleet/fleet.h"
#include "service/work_queue.h"

namespace metasync::service {

/// One sync, comparison or repair of a Hudi table, over all its catalog tables.
struct Run {
  std::string_view kind;  // "sync", "verify" or "repair".
  Trigger trigger = Trigger::poll;
  Time began = std::chrono::system_clock::now();
  std::chrono::duration<double> took{};
  engine::Status status = engine::Status::unchanged;
  engine::Counts counts;
  std::string error;
  bool misconfigured = false;
  bool unanswered = false;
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
struct Standing {
  std::string id;
  /// Never null. It is another object whenever the table's settings or name change.
  std::shared_ptr<const fleet::Member> member;
  std::shared_ptr<const lake::Table> table;  // Null unless the last look could read it.
  bool is_watched = false;
  std::optional<Time> looked_at;
  std::optional<Time> behind_since;  // When a change that is not yet synced was first seen.
  std::optional<std::string> last_commit;
  std::optional<std::string> last_synced;
  std::string error;  // Empty once a sync has succeeded.
  std::optional<Run> last_failure;
  bool drift = false;     // As the last full comparison found it.
  std::vector<Run> runs;  // The latest first.

  [[nodiscard]] double lag_seconds() const {
    const Time now = std::chrono::system_clock::now();
    return std::max(0.0, std::chrono::duration<double>(now - behind_since.value_or(now)).count());
  }
};

/// What one look at a table leaves for the next.
struct Memory {
  std::shared_ptr<const fleet::Member> tried_member;
  std::optional<std::uint64_t> tried_timeline;  // A digest.
  /// When to sync even if nothing changed.
  std::optional<Clock::time_point> again_at;
  int failures = 0;
  bool is_unanswered = false;                   // The last sync met a silent catalog.
  std::chrono::milliseconds verify_interval{};  // As the timer was set.
  std::vector<std::string> warnings;            // Those already logged.
  std::set<std::uint64_t> suspects;             // What a comparison found while commits came.
  std::vector<Receipt> receipts;
};

/// One table of the service.
class Tracker {
 public:
  explicit Tracker(Standing standing) : standing_(std::move(standing)) {}

  /// Calls `use(Standing&)` under a lock, and returns its result.
  template <typename Use>
  auto with(Use use) {
    const std::scoped_lock lock(mutex_);
    return use(standing_);
  }
  [[nodiscard]] Standing standing() {
    return with([](const Standing& standing) { return standing; });
  }
  [[nodiscard]] std::shared_ptr<const fleet::Member> member() {
    return with([](const Standing& standing) { return standing.member; });
  }
  [[nodiscard]] std::shared_ptr<const lake::Table> table() {
    return with([](const Standing& standing) { return standing.table; });
  }

  /// Only for the worker that holds the table's task.
  Memory memory;

 private:
  std::mutex mutex_;
  Standing standing_;
};

}  // namespace metasync::service
