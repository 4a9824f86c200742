#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <boost/container_hash/hash.hpp>

#include "service/timing.h"

namespace metasync::service {

/// Why a table is looked at, the most urgent first. The first four are events: a caller's
/// `request`, and three that tell of a new commit. With `catalog`, an entry is not as we left it.
enum class Trigger : std::uint8_t {
  request,
  callback,
  kafka,
  inotify,
  catalog,
  retry,
  config,
  poll,
  verify
};

[[nodiscard]] std::string_view to_string(Trigger trigger);

[[nodiscard]] inline bool is_event(Trigger trigger) { return trigger <= Trigger::inotify; }
/// Until when later work that is more urgent goes before work that is asked for now.
[[nodiscard]] Clock::time_point deadline_of(Trigger trigger);

/// Acknowledges an event. Letting go of its last copy tells the event's source that it is dealt
/// with.
using Ack = std::shared_ptr<void>;

/// Room for long work, until its last copy is let go. See FullScanLimiter.
using Permit = std::shared_ptr<void>;

struct WorkItem {
  std::string table;  // Its id.
  Trigger trigger = Trigger::poll;
  bool verifies = false;
  std::optional<Time> asked_at;  // Of its first trigger other than a comparison.
  std::vector<Ack> acks;
  Permit permit;
};

/// The one queue that every trigger feeds. Repeats are merged, and a table is handed out again only
/// when its item is finished. Events overtake polls, but for a minute at most, so none starves.
/// Safe to share between threads.
class WorkQueue {
 public:
  void add(const std::string& table, Trigger trigger, Ack ack = {}, Permit permit = {});
  /// Adds it at `time`, in place of this table's earlier timer for this trigger.
  void add_at(const std::string& table, Trigger trigger, Clock::time_point time);
  void cancel(const std::string& table, Trigger trigger);

  /// Waits for an item. Nullopt once the queue is closed and the events before that are handed out.
  [[nodiscard]] std::optional<WorkItem> take();
  void finish(const std::string& table);

  /// Of the timers, only events that are due within `wait` still fire. The acks of items that
  /// are now never handed out are kept until the queue is destroyed.
  void close(std::chrono::milliseconds wait = {});
  [[nodiscard]] bool is_closed() const;

  /// Since when the table has waited for a worker, if it does.
  [[nodiscard]] std::optional<Time> waiting_since(const std::string& table) const;
  /// The same for every table that has waited since before `time`.
  [[nodiscard]] std::map<std::string, Time> waiting_since_before(Time time) const;
  /// How many tables wait for a worker.
  [[nodiscard]] std::size_t length() const;

 private:
  using Timer = std::pair<std::string, Trigger>;

  struct Slot {
    std::optional<WorkItem> waiting;
    Clock::time_point deadline;
    bool is_running = false;
  };

  void merge(const std::string& table, Trigger trigger, Ack ack);
  void fire_timers();
  void drop_timer(const std::string& table, Trigger trigger);
  [[nodiscard]] bool may_fire(Trigger trigger, Clock::time_point time) const;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Slot> slots_;
  std::set<std::pair<Clock::time_point, std::string>> ready_;
  std::set<std::tuple<Clock::time_point, std::string, Trigger>> timers_;
  std::unordered_map<Timer, Clock::time_point, boost::hash<Timer>> timer_times_;
  std::optional<Clock::time_point> last_timer_;  // Set once it is closed.
  std::vector<Ack> held_acks_;  // And permits, which must not be let go under the lock.
};

}  // namespace metasync::service
