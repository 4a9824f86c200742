#include "service/table_discovery.h"

#include <algorithm>
#include <utility>

#include <malloc.h>
#include <spdlog/spdlog.h>

#include "metasync/text.h"
#include "service/entry_check.h"

namespace metasync::service {
namespace {

/// So that a stream of events can't keep the lake busy.
constexpr std::chrono::seconds kShortestRest(1);
/// So that frequent searches of a lake don't keep its catalog busy.
constexpr std::chrono::seconds kShortestEntryCheckInterval(30);

}  // namespace

void TableDiscovery::configure(std::shared_ptr<const config::Config> config) {
  const std::scoped_lock lock(mutex_);
  config_ = std::move(config);
  changed_.notify_one();
  if (!searcher_.joinable()) {
    searcher_ = std::jthread(std::bind_front(&TableDiscovery::search_until_stopped, this));
  }
}

void TableDiscovery::finish() { searcher_ = {}; }

bool TableDiscovery::covers(const Location& location) const {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const config::Config> config = config_;
  lock.unlock();
  return runner::covers(*config, location);
}

bool TableDiscovery::expect(const Location& location, Trigger trigger, Ack ack) {
  if (!covers(location) ||
      !source::holds_table(*context_.environment.open_storage(location), source::all_formats())) {
    return false;
  }
  const std::scoped_lock lock(mutex_);
  PendingEvent& event = pending_events_[location.text()];
  event.trigger = trigger;
  if (ack) {
    event.acks.push_back(std::move(ack));
  }
  changed_.notify_one();
  return true;
}

bool TableDiscovery::search(const config::Config& config) {
  runner::TableSet tables = runner::resolve_tables(
      config, context_.environment, std::bind_front(&TableRegistry::known, &registry_), &catalogs_);
  // Each search makes new indexes, and each new table would keep its own listing alive.
  for (runner::ResolvedJob& resolved : tables.jobs) {
    std::shared_ptr<engine::EntryIndex>& index = resolved.job.table.search.index;
    index = indexes_.try_emplace(catalog::identity_of(*resolved.job.endpoint), index).first->second;
  }
  const std::vector<runner::DiscoveryError> old_errors = registry_.errors();
  for (const runner::DiscoveryError& failure : tables.errors) {
    if (!std::ranges::contains(old_errors, failure.error, &runner::DiscoveryError::error)) {
      spdlog::error("{}", failure.error);
    }
  }
  for (const std::string& warning : tables.warnings) {
    if (!std::ranges::contains(warnings_, warning)) {
      spdlog::warn("{}", warning);
    }
  }
  warnings_ = tables.warnings;
  const auto own = std::ranges::count_if(tables.jobs, &runner::ResolvedJob::in_shard);
  const TableRegistry::Changes changes = registry_.update(std::move(tables));
  if (!has_searched_ || !changes.changed.empty() || !changes.removed.empty()) {
    spdlog::info("Following {}.", text::count_of(static_cast<std::size_t>(own), "table"));
  }
  for (const std::string& id : changes.removed) {
    context_.watcher.forget(id);
  }
  for (const std::string& id : changes.changed) {
    if (registry_.find(id)->resolved()->in_shard) {
      context_.queue.add(id, Trigger::config);
    }
  }
  return !changes.removed.empty();
}

void TableDiscovery::search_until_stopped(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  std::optional<int> searches_since_loss;
  Clock::time_point next_entry_check = Clock::now() + kShortestEntryCheckInterval;
  for (bool is_last = false; !is_last;) {
    is_last = stop.stop_requested();
    if (is_last && pending_events_.empty()) {
      return;
    }
    const std::shared_ptr<const config::Config> config = config_;
    std::map<std::string, PendingEvent> events = std::exchange(pending_events_, {});
    lock.unlock();
    try {
      if (search(*config)) {
        searches_since_loss = 0;
      }
    } catch (const std::exception& error) {
      spdlog::error("The search for tables failed: {}", error.what());
    }
    has_searched_ = true;
    for (const auto& [location, event] : events) {
      for (const std::string& id : registry_.ids_at(Location(location))) {
        context_.queue.add(id, event.trigger, std::make_shared<std::vector<Ack>>(event.acks));
      }
    }
    const bool was_asked = !std::exchange(events, {}).empty();
    if (Clock::now() >= next_entry_check && !stop.stop_requested()) {
      check_entries(context_, registry_);
      next_entry_check = Clock::now() + kShortestEntryCheckInterval;
    }
    malloc_trim(0);  // A search of 10,000 tables takes as much again as they do.
    lock.lock();
    std::chrono::milliseconds pause = config->process.service.discover_interval;
    // A table that is gone may be half-way through being made anew.
    if (searches_since_loss) {
      pause = backoff(++*searches_since_loss, pause);
    }
    const Clock::time_point next = Clock::now() + pause;
    if (was_asked) {
      changed_.wait_for(lock, stop, kShortestRest, [&] { return config != config_; });
    }
    changed_.wait_until(lock, stop, next,
                        [&] { return config != config_ || !pending_events_.empty(); });
  }
}

}  // namespace metasync::service
