#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "service/event.h"
#include "service/log_follower.h"
#include "service/table_discovery.h"
#include "service/table_registry.h"
#include "service/worker_context.h"

namespace metasync::service {

/// What became of a commit event.
struct EventResult {
  enum class Kind : std::uint8_t { accepted, refused, malformed };

  Kind kind = Kind::accepted;
  std::string error;
};

/// Keeps a config's tables in sync, on threads of its own. Safe to share between threads.
class Service {
 public:
  /// Throws ConfigError.
  explicit Service(config::Config config, engine::Environment environment = {},
                   const runner::ConnectionPool::Connect& connect = catalog::connect);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() { drain(); }

  /// Throws ConfigError, and then changes nothing. The number of workers stays.
  void configure(config::Config config);
  /// For the overview, until the next `configure`.
  void note_config_error(std::string error);

  /// Takes one of Hudi's commit events. The ack is kept until its table has been
  /// synced, or has failed for a reason of its own.
  EventResult on_commit_event(const Event& event, Trigger source, const Ack& ack = {});
  /// Whether announcing it would ask the lake, as for a table that may be new.
  [[nodiscard]] bool needs_lake(const Event& event) const;

  /// Ends the runs in hand and those that events asked for, and starts no more.
  void drain();
  [[nodiscard]] bool is_draining() const { return is_draining_; }
  [[nodiscard]] bool has_searched() const { return discovery_.has_searched(); }
  /// Why it is not ready, or "".
  [[nodiscard]] std::string unreadiness() const;

  [[nodiscard]] Overview overview() const;
  /// Nullopt unless it is a table of this process's shard.
  [[nodiscard]] std::optional<TableStatus> status(const std::string& id) const;
  /// Visits those tables in order of path. `visit` runs under the table's lock.
  void for_each_table(const std::function<void(const TableStatus&)>& visit) const;
  /// Those that are called `database.table`, or have such an entry. An empty `target` is any.
  [[nodiscard]] std::vector<std::string> ids_named(std::string_view name,
                                                   std::string_view target) const;

  /// As WorkerContext::ask.
  void ask(const std::string& id, Trigger trigger, const std::function<void(Requests&)>& add);
  /// A paused table is polled, and not synced. A run that is under way goes on.
  void set_paused(const std::string& id, bool is_paused);

  [[nodiscard]] WorkerContext& context() { return context_; }

 private:
  [[nodiscard]] std::vector<Location> resolve_aliases(const Location& location) const;
  bool enqueue(const Location& location, Trigger source, const Ack& ack);
  EventResult route(const Event& event, Trigger source, const Ack& ack);
  void work_until_drained();
  void sample_until_stopped(const std::stop_token& stop);

  WorkerContext context_;
  TableRegistry registry_;
  TableDiscovery discovery_{context_, registry_};
  LogFollower log_follower_{context_, registry_};
  mutable std::mutex mutex_;
  std::string config_error_;
  std::chrono::milliseconds drain_timeout_{};
  std::set<std::pair<std::string, std::string>> aliases_;  // Registered, then read.
  std::atomic<bool> is_draining_ = false;
  std::vector<std::jthread> workers_;
  std::jthread sampler_;
};

}  // namespace metasync::service
