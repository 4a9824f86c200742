#include "service/service.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <format>
#include <utility>

#include <boost/scope/scope_exit.hpp>
#include <spdlog/spdlog.h>

#include "metasync/errors.h"
#include "metasync/text.h"
#include "service/worker_context.h"

namespace metasync::service {
namespace {

constexpr std::chrono::seconds kUsualWait(2);

void check(const config::Config& config) {
  for (const config::Job* job : config.all_jobs()) {
    if (job->table.base_path.empty() && !job->discovery.searches()) {
      throw ConfigError("The config names no table. Give a base path, a root or --from-catalog.");
    }
    if (job->table.policy.force_recreate) {
      throw ConfigError(
          "serve would recreate tables after every commit. Force a recreate with one "
          "`metasync sync`, and take that setting out of the service's config.");
    }
  }
  runner::check_templates(config);
  runner::check_endpoints(config);
}

std::set<std::pair<std::string, std::string>> aliases_in(const config::Config& config) {
  std::set<std::pair<std::string, std::string>> aliases;
  for (const config::Job* job : config.all_jobs()) {
    for (const engine::LocationAlias& alias : job->table.location_map) {
      aliases.emplace(alias.registered, alias.read);
    }
  }
  return aliases;
}

}  // namespace

Service::Service(config::Config config, engine::Environment environment,
                 const runner::ConnectionPool::Connect& connect)
    : context_(config.process, std::move(environment), connect) {
  const std::size_t workers = config.process.parallel;
  configure(std::move(config));
  while (workers_.size() < workers) {
    workers_.emplace_back(&Service::work_until_drained, this);
  }
  sampler_ = std::jthread(std::bind_front(&Service::sample_until_stopped, this));
}

void Service::configure(config::Config config) {
  check(config);
  {
    const std::scoped_lock lock(mutex_);
    aliases_ = aliases_in(config);
    drain_timeout_ = config.process.service.drain_timeout;
  }
  context_.breaker.configure(config);
  log_follower_.configure(config);
  discovery_.configure(std::make_shared<config::Config>(std::move(config)));
  context_.pool.close_idle();
  note_config_error("");
}

void Service::note_config_error(std::string error) {
  const std::scoped_lock lock(mutex_);
  config_error_ = std::move(error);
}

void Service::work_until_drained() {
  while (std::optional<WorkItem> item = context_.queue.take()) {
    const std::string id = item->table;
    if (const std::shared_ptr<TrackedTable> tracked = registry_.find(id)) {
      run_table_task(context_, *tracked, *std::move(item));
    } else {
      context_.watcher.forget(id);
    }
    context_.queue.finish(id);
  }
}

/// A writer knows a table by the catalog's location, which we may read at another.
std::vector<Location> Service::resolve_aliases(const Location& location) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Location> places{location};
  for (const auto& [registered, read] : aliases_) {
    const Location folder(registered);
    if (const auto rest = folder.same_as(location) ? "" : folder.path_to(location)) {
      places.emplace_back(join_path(read, *rest));
    }
  }
  return places;
}

bool Service::enqueue(const Location& location, Trigger source, const Ack& ack) {
  std::vector<std::string> ids = registry_.ids_at(location);
  if (ids.empty() && discovery_.covers(location)) {
    ids = registry_.ids_linked_from(location);
  }
  for (const std::string& id : ids) {
    context_.queue.add(id, source, ack);
  }
  return !ids.empty() || discovery_.expect(location, source, ack);
}

bool Service::needs_lake(const Event& event) const {
  return event && std::ranges::any_of(resolve_aliases(*event), [&](const Location& place) {
           return registry_.ids_at(place).empty() && discovery_.covers(place);
         });
}

EventResult Service::route(const Event& event, Trigger source, const Ack& ack) {
  if (!event) {
    return {EventResult::Kind::malformed, event.error()};
  }
  try {
    bool is_taken = false;
    for (const Location& place : resolve_aliases(*event)) {
      is_taken |= enqueue(place, source, ack);
    }
    if (is_taken) {
      return {};
    }
  } catch (const Error& error) {
    return {EventResult::Kind::refused, error.what()};
  }
  return {EventResult::Kind::refused,
          std::format("{:?} is none of this service's tables. List it in the config, or add a root "
                      "above it.",
                      event->text())};
}

EventResult Service::on_commit_event(const Event& event, Trigger source, const Ack& ack) {
  constexpr std::array kResults{"accepted", "refused", "malformed"};
  EventResult answer = route(event, source, ack);
  context_.metrics.count_event(source, kResults.at(std::to_underlying(answer.kind)));
  if (!answer.error.empty()) {
    spdlog::debug("A {} event was passed over: {}", to_string(source), answer.error);
  }
  return answer;
}

void Service::drain() {
  is_draining_ = true;
  discovery_.finish();
  context_.full_scans.close();
  {
    const std::scoped_lock lock(mutex_);
    context_.queue.close(drain_timeout_ / 2);
  }
  workers_.clear();
  log_follower_.finish();
}

std::string Service::unreadiness() const {
  if (is_draining_) {
    return "stopping";
  }
  if (!discovery_.has_searched()) {
    return "searching for tables";
  }
  const auto is_up = [](const CatalogHealth& catalog) { return catalog.error.empty(); };
  return std::ranges::all_of(context_.breaker.health(), is_up) ? "" : "a catalog does not answer";
}

void Service::sample_until_stopped(const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  do {
    double longest = 0;
    const Time now = std::chrono::system_clock::now();
    for_each_table(
        [&](const TableStatus& table) { longest = std::max(longest, table.lag_seconds(now)); });
    context_.history.add_sample(longest);
  } while (!never.wait_for(lock, stop, History::kStep, [&] { return stop.stop_requested(); }));
}

// When every worker is held up, no poll finds the changes, and the tables must not seem current.
// So in these two, a long wait for a worker counts as lag.

std::optional<TableStatus> Service::status(const std::string& id) const {
  const std::shared_ptr<TrackedTable> tracked = registry_.find(id);
  if (!tracked || !tracked->resolved()->in_shard) {
    return std::nullopt;
  }
  TableStatus table = tracked->status();
  const std::optional<Time> since = context_.queue.waiting_since(id);
  if (!table.behind_since && since && std::chrono::system_clock::now() - *since > kUsualWait) {
    table.behind_since = since;
  }
  return table;
}

void Service::for_each_table(const std::function<void(const TableStatus&)>& visit) const {
  const std::map<std::string, Time> waiting =
      context_.queue.waiting_since_before(std::chrono::system_clock::now() - kUsualWait);
  const std::shared_ptr<const TableRegistry::Tables> tables = registry_.own_tables();
  for (const std::shared_ptr<TrackedTable>& tracked : *tables) {
    tracked->with([&](TableStatus& table) {
      const std::optional<Time> own = table.behind_since;
      const boost::scope::scope_exit restore([&] { table.behind_since = own; });
      if (const auto since = waiting.find(table.id); !own && since != waiting.end()) {
        table.behind_since = since->second;
      }
      visit(table);
    });
  }
}

std::vector<std::string> Service::ids_named(std::string_view name, std::string_view target) const {
  const std::string wanted = text::lower(name);
  const auto is_wanted = [&](const catalog::TableName& one) {
    return text::equal_ignoring_case(one.text(), wanted);
  };
  std::vector<std::string> ids;
  for_each_table([&](const TableStatus& table) {
    if ((target.empty() || target == table.resolved->job.target) &&
        (is_wanted(table.name()) || std::ranges::any_of(table.entries, is_wanted))) {
      ids.push_back(table.id);
    }
  });
  return ids;
}

void Service::ask(const std::string& id, Trigger trigger,
                  const std::function<void(Requests&)>& add) {
  if (const std::shared_ptr<TrackedTable> tracked = registry_.find(id)) {
    context_.ask(*tracked, trigger, add);
  }
}

void Service::set_paused(const std::string& id, bool is_paused) {
  registry_.set_paused(id, is_paused);
  ask(id, Trigger::request, [&](Requests& asked) { asked.sync = !is_paused; });
}

Overview Service::overview() const {
  const std::scoped_lock lock(mutex_);
  return {.for_each_table = std::bind_front(&Service::for_each_table, this),
          .catalogs = context_.breaker.health(),
          .errors = registry_.errors(),
          .config_error = config_error_,
          .queue_length = context_.queue.length()};
}

}  // namespace metasync::service
