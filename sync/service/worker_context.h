#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "metasync/runner/connection_pool.h"
#include "service/circuit_breaker.h"
#include "service/full_scan_limiter.h"
#include "service/history.h"
#include "service/metrics.h"
#include "service/own_writes.h"
#include "service/tracked_table.h"
#include "service/watcher.h"
#include "service/webhook/webhook.h"
#include "service/work_queue.h"

namespace metasync::service {

/// What the workers share.
struct WorkerContext {
  WorkerContext(const config::Process& process, engine::Environment surroundings,
                runner::ConnectionPool::Connect connect);

  /// Syncs or plans the table over a pooled connection. Throws ConfigError if its name is taken,
  /// and Postponed if it comes to long work and `is_admitted` says no.
  [[nodiscard]] std::vector<engine::Outcome> run(decltype(&engine::sync_table) work,
                                                 const runner::ResolvedJob& resolved,
                                                 engine::TableSettings settings,
                                                 const std::function<bool()>& is_admitted,
                                                 const Approval* approval = nullptr);

  struct Preview {
    std::vector<engine::Outcome> plans;
    /// Set if those withhold a change. `allowed` is what would then be done.
    std::optional<Approval> approval;
    std::vector<engine::Outcome> allowed;
  };
  /// What a sync, or after drift a repair, would do. Throws Postponed if there is no room in time.
  [[nodiscard]] Preview preview(const TableStatus& status);
  [[nodiscard]] std::vector<engine::Outcome> plan(const runner::ResolvedJob& resolved,
                                                  const engine::TableSettings& settings);
  /// Has the table's next task carry out what `add` asks for.
  void ask(TrackedTable& tracked, Trigger trigger, const std::function<void(Requests&)>& add);
  /// Reads the table's config anew. Throws Error.
  [[nodiscard]] std::shared_ptr<const source::Source> open(
      const runner::ResolvedJob& resolved) const;

  [[nodiscard]] std::shared_ptr<OwnWrites> own_writes_in(const catalog::Endpoint& endpoint);

  engine::Environment environment;
  std::mutex own_writes_mutex;
  std::map<std::string, std::shared_ptr<OwnWrites>> own_writes;  // By the catalog's identity.
  std::atomic<int> plans = 0;                                    // Being made for callers.
  /// Each caller that waits for a commit holds a copy, and may outlive the service.
  std::shared_ptr<void> waits = std::make_shared<bool>();
  Metrics metrics;
  History history;
  report::AuditLog audit_log;
  Webhook webhook;
  runner::ConnectionPool pool;
  FullScanLimiter full_scans;
  WorkQueue queue;
  Watcher watcher;
  CircuitBreaker breaker;
};

/// Lists the table's timeline, syncs if that or anything else calls for it, and sets the table's
/// timers. Failures go into its status and the log.
void run_table_task(WorkerContext& context, TrackedTable& tracked, WorkItem item);

}  // namespace metasync::service
