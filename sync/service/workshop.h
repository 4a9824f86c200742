#pragma once

#include <semaphore>
#include <vector>

#include "metasync/fleet/pool.h"
#include "service/metrics.h"
#include "service/outages.h"
#include "service/tracker.h"
#include "service/watcher.h"
#include "service/work_queue.h"

namespace metasync::service {

/// What the workers share.
struct Workshop {
  Workshop(std::size_t workers, engine::Environment surroundings, fleet::Pool::Connect connect);

  /// Syncs or plans the table over a pooled connection. Throws ConfigError if its name is taken.
  [[nodiscard]] std::vector<engine::Outcome> run(decltype(&engine::sync_table) work,
                                                 const fleet::Member& member, bool full);
  /// Reads the table's config anew. Throws Error.
  [[nodiscard]] std::shared_ptr<const lake::Table> open(const fleet::Member& member) const;

  engine::Environment environment;
  std::counting_semaphore<> plans{4};  // Turns to plan for a caller.
  Metrics metrics;
  fleet::Pool pool;
  WorkQueue queue;
  Watcher watcher;
  Outages outages;
};

}  // namespace metasync::service
