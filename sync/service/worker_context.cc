#include "service/worker_context.h"

#include <format>
#include <future>
#include <utility>

namespace metasync::service {
namespace {

constexpr std::chrono::seconds kLongestWaitToPlan(20);

}  // namespace

WorkerContext::WorkerContext(const config::Process& process, engine::Environment surroundings,
                             runner::ConnectionPool::Connect connect)
    : environment(std::move(surroundings)),
      audit_log(process.audit_log),
      webhook(process.service.webhook_url, [this] { metrics.count_lost_notice("webhook"); }),
      pool(process.parallel,
           [this, open = std::move(connect)](catalog::Endpoint endpoint) {
             endpoint.load_connections = 1;  // Or the pool's size would be no bound.
             return watched(recorded(open(endpoint), own_writes_in(endpoint)),
                            breaker.silence_of(endpoint));
           }),
      full_scans(process.parallel),
      watcher([this](const std::string& table) { queue.add(table, Trigger::inotify); }),
      breaker(
          [this](const CircuitBreaker::Endpoint& endpoint) {
            pool.use(endpoint, [](catalog::MetaSyncOperations& catalog) {
              std::ignore = catalog.database_exists("default");
            });
          },
          [this](const std::string& table) { queue.add(table, Trigger::retry); }) {}

std::vector<engine::Outcome> WorkerContext::run(decltype(&engine::sync_table) work,
                                                const runner::ResolvedJob& resolved,
                                                engine::TableSettings settings,
                                                const std::function<bool()>& is_admitted,
                                                const Approval* approval) {
  engine::Environment surroundings = environment;
  if (approval != nullptr) {
    Approval::allow(settings.policy);
    surroundings.before_apply = std::bind_front(&Approval::check, approval);
  }
  surroundings.before_full_scan = [&] {
    if (!is_admitted()) {
      throw Postponed();
    }
  };
  std::vector<engine::Outcome> outcomes;
  pool.use(resolved.job.endpoint, [&](catalog::MetaSyncOperations& connection) {
    TimedCatalog catalog(connection, metrics);
    runner::check_name_conflict(resolved, catalog);
    outcomes = work(settings, catalog, surroundings);
  });
  return outcomes;
}

WorkerContext::Preview WorkerContext::preview(const TableStatus& status) {
  const runner::ResolvedJob& resolved = *status.resolved;
  engine::TableSettings settings = settings_for(status, resolved);
  settings.policy.full |= status.drift;
  settings.policy.comparison = engine::Comparison::never;
  settings.search.not_before = std::chrono::system_clock::now();
  Preview preview{.plans = plan(resolved, settings)};
  if (Approval::may_help(preview.plans)) {
    Approval::allow(settings.policy);
    preview.allowed = plan(resolved, settings);
    preview.approval = Approval::between(preview.plans, preview.allowed);
  }
  return preview;
}

std::shared_ptr<OwnWrites> WorkerContext::own_writes_in(const catalog::Endpoint& endpoint) {
  const std::scoped_lock lock(own_writes_mutex);
  return own_writes.try_emplace(catalog::identity_of(endpoint), std::make_shared<OwnWrites>())
      .first->second;
}

void WorkerContext::ask(TrackedTable& tracked, Trigger trigger,
                        const std::function<void(Requests&)>& add) {
  tracked.ask(add);
  queue.add(tracked.with([](const TableStatus& status) { return status.id; }), trigger);
}

std::vector<engine::Outcome> WorkerContext::plan(const runner::ResolvedJob& resolved,
                                                 const engine::TableSettings& settings) {
  // A permit that comes after we have given up goes with the promise.
  const auto promise = std::make_shared<std::promise<Permit>>();
  Permit permit;
  const auto is_admitted = [&] {
    if (!permit) {
      permit = full_scans.ask(std::format("plan {}", static_cast<void*>(promise.get())),
                              size_of(*open(resolved)), Clock::now(),
                              [promise](Permit given) { promise->set_value(std::move(given)); });
    }
    return permit != nullptr;
  };
  try {
    return run(engine::plan_table, resolved, settings, is_admitted);
  } catch (const Postponed&) {
    std::future<Permit> given = promise->get_future();
    if (given.wait_for(kLongestWaitToPlan) != std::future_status::ready) {
      throw;
    }
    permit = given.get();
    return run(engine::plan_table, resolved, settings, [&] { return permit != nullptr; });
  }
}

std::shared_ptr<const source::Source> WorkerContext::open(
    const runner::ResolvedJob& resolved) const {
  return engine::open_table(resolved.job.table, environment);
}

}  // namespace metasync::service
