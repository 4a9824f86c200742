#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "service/table_registry.h"
#include "service/worker_context.h"

namespace metasync::service {

/// Keeps the registry up to date with the config and the lake. Safe to share between threads.
class TableDiscovery {
 public:
  TableDiscovery(WorkerContext& context, TableRegistry& registry)
      : context_(context), registry_(registry) {}

  /// Searches by this config from now on, starting at once.
  void configure(std::shared_ptr<const config::Config> config);
  /// Passes on the events that it has taken, and searches no more.
  void finish();
  [[nodiscard]] bool has_searched() const { return has_searched_; }

  /// Whether a table there would be the config's. Reads nothing.
  [[nodiscard]] bool covers(const Location& location) const;
  /// Takes an event for a table that is not in the registry, and passes it on after a search. False
  /// if the config does not cover the location or it holds no table. Throws Error if it can't be
  /// read.
  [[nodiscard]] bool expect(const Location& location, Trigger trigger, Ack ack);

 private:
  struct PendingEvent {
    Trigger trigger = Trigger::callback;
    std::vector<Ack> acks;
  };

  /// Returns whether a table was lost.
  bool search(const config::Config& config);
  void search_until_stopped(const std::stop_token& stop);

  WorkerContext& context_;
  TableRegistry& registry_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<const config::Config> config_;
  std::map<std::string, PendingEvent> pending_events_;  // By location.
  /// With one connection, so that the workers keep the others.
  runner::CatalogSearch catalogs_{context_.pool, 1};
  std::vector<std::string> warnings_;                                   // Of the last search.
  std::map<std::string, std::shared_ptr<engine::EntryIndex>> indexes_;  // By catalog.
  std::atomic<bool> has_searched_ = false;
  std::jthread searcher_;
};

}  // namespace metasync::service
