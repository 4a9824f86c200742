#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace metasync::service {

using Clock = std::chrono::steady_clock;
using Time = std::chrono::system_clock::time_point;

/// Why a table is looked at, the most urgent first. The first three are hints of a new commit.
enum class Trigger : std::uint8_t { callback, kafka, inotify, retry, config, poll, verify };

[[nodiscard]] std::string_view to_string(Trigger trigger);

/// Stands for an event. Letting go of its last copy tells the event's source that it is dealt with.
using Receipt = std::shared_ptr<void>;

struct Task {
  std::string table;  // Its id.
  Trigger trigger = Trigger::poll;
  bool verifies = false;
  std::optional<Time> asked_at;  // Of its first trigger other than a comparison.
  std::vector<Receipt> receipts;
};

/// The one queue that every trigger feeds. Repeats are merged, and a table is handed out again only
/// when its task is finished. Hints overtake polls, but for a minute at most, so none starves.
/// Safe to share between threads.
class WorkQueue {
 public:
  /// No more than `most_verifying` full comparisons are out at once, since they can take long.
  explicit WorkQueue(std::size_t most_verifying) : most_verifying_(most_verifying) {}

  void add(const std::string& table, Trigger trigger, Receipt receipt = {});
  /// Adds it at `time`, in place of this table's earlier timer for this trigger.
  void add_at(const std::string& table, Trigger trigger, Clock::time_point time);

  /// Waits for a task. Nullopt once the queue is closed and the hints before that are handed out.
  [[nodiscard]] std::optional<Task> take();
  void finish(const std::string& table);

  /// The receipts of tasks that are now never handed out are kept until the queue is destroyed.
  void close();

  /// Since when the table has waited for a look, if it does.
  [[nodiscard]] std::optional<Time> waiting_since(const std::string& table) const;
  /// How many tables wait for a worker.
  [[nodiscard]] std::size_t length() const;

 private:
  struct Slot {
    std::optional<Task> waiting;
    Clock::time_point deadline;
    bool is_running = false;
    bool is_verifying = false;
  };

  void merge(const std::string& table, Trigger trigger, Receipt receipt);
  void fire_timers();

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Slot> slots_;
  std::set<std::pair<Clock::time_point, std::string>> ready_;
  std::set<std::tuple<Clock::time_point, std::string, Trigger>> timers_;
  std::map<std::pair<std::string, Trigger>, Clock::time_point> timer_times_;
  std::deque<std::string> awaiting_verify_;
  std::size_t most_verifying_;
  std::size_t verifying_ = 0;
  bool is_closed_ = false;
  std::vector<Receipt> unanswered_;
};

}  // namespace metasync::service
