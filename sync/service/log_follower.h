#pragma once

#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "service/table_registry.h"
#include "service/worker_context.h"

namespace metasync::service {

/// Follows the notification log of each metastore that has one, from its end at the time, and has
/// a table synced when someone else changes one of its entries. For one thread.
class LogFollower {
 public:
  LogFollower(WorkerContext& context, const TableRegistry& registry)
      : context_(context), registry_(registry) {}

  /// Each catalog has a thread of its own, as it may hang. One that stays keeps its place.
  void configure(const config::Config& config);
  void finish() {
    readers_.clear();
    retired_.clear();
  }

 private:
  struct Reader {
    std::shared_ptr<std::int64_t> last_read;  // -1 until the log has been looked at.
    std::jthread thread;
  };

  WorkerContext& context_;
  const TableRegistry& registry_;
  std::map<std::string, Reader> readers_;  // By the catalog's identity.
  std::vector<std::jthread> retired_;      // Stopped, but maybe still in a call.
};

}  // namespace metasync::service
