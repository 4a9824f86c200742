#include "service/table_registry.h"

#include <algorithm>
#include <filesystem>

#include "metasync/digest.h"
#include "metasync/safe_text.h"

namespace metasync::service {
namespace {

/// One folder may be listed twice, for two names or two catalogs.
std::string id_of(const config::Job& job) {
  return Digest()
      .add(redact(Location(job.table.base_path).qualified()))
      .add(redact(catalog::identity_of(*job.endpoint)))
      .add(job.table.database)
      .add(job.table.table)
      .text();
}

/// Each loading of the config makes its own endpoints, so those tell of any change of settings.
bool is_same(const runner::ResolvedJob& a, const runner::ResolvedJob& b) {
  return a.job.endpoint == b.job.endpoint && a.name == b.name &&
         a.job.table.formats == b.job.table.formats &&
         a.job.table.search.entries == b.job.table.search.entries &&
         a.conflict.has_value() == b.conflict.has_value();
}

bool is_under(const std::vector<runner::DiscoveryError>& errors, const Location& location) {
  return std::ranges::any_of(errors, [&](const runner::DiscoveryError& failure) {
    const Location folder(failure.folder);
    return !failure.folder.empty() && (folder.same_as(location) || folder.path_to(location));
  });
}

}  // namespace

TableRegistry::Changes TableRegistry::update(runner::TableSet tables) {
  const std::scoped_lock lock(mutex_);
  Changes changes;
  decltype(tables_) next(tables.jobs.size());
  for (runner::ResolvedJob& resolved : tables.jobs) {
    std::string id = id_of(resolved.job);
    // Two searches of a catalog may each find entries of one table.
    if (const auto& entries = resolved.job.table.search.entries;
        !entries.empty() && next.contains(id)) {
      id = Digest().add(id).add(entries.front().text()).text();
    }
    std::shared_ptr<TrackedTable>& tracked = next[id];
    if (tracked) {
      continue;
    }
    if (const auto old = tables_.extract(id)) {
      tracked = old.mapped();
      if (is_same(*tracked->resolved(), resolved)) {
        continue;
      }
    } else {
      tracked =
          std::make_shared<TrackedTable>(TableStatus{.id = id, .is_paused = paused_.contains(id)});
    }
    tracked->with([&](TableStatus& status) {
      if (status.resolved && status.resolved->job.table.formats != resolved.job.table.formats) {
        status.table.reset();  // It may now be read in its other format.
      }
      status.resolved = std::make_shared<runner::ResolvedJob>(std::move(resolved));
    });
    changes.changed.push_back(id);
  }
  for (const auto& [id, tracked] : tables_) {
    if (is_under(tables.errors, Location(tracked->resolved()->job.table.base_path))) {
      next.emplace(id, tracked);
    } else {
      changes.removed.push_back(id);
    }
  }
  tables_ = std::move(next);
  errors_ = std::move(tables.errors);
  if (!changes.changed.empty() || !changes.removed.empty()) {
    index_by_path();
  }
  return changes;
}

void TableRegistry::index_by_path() {
  places_.clear();
  for (const auto& [id, tracked] : tables_) {
    const Location location(tracked->resolved()->job.table.base_path);
    places_.emplace(location.path(), Place{location, id});
  }
  const auto own = std::make_shared<Tables>();
  for (const auto& [path, place] : places_) {
    if (const std::shared_ptr<TrackedTable>& tracked = tables_.at(place.id);
        tracked->resolved()->in_shard) {
      own->push_back(tracked);
    }
  }
  own_ = own;
}

void TableRegistry::set_paused(const std::string& id, bool is_paused) {
  const std::scoped_lock lock(mutex_);
  if (is_paused) {
    paused_.insert(id);
  } else {
    paused_.erase(id);
  }
  if (const auto found = tables_.find(id); found != tables_.end()) {
    found->second->with([&](TableStatus& status) { status.is_paused = is_paused; });
  }
}

std::shared_ptr<TrackedTable> TableRegistry::find(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = tables_.find(id);
  return found == tables_.end() ? nullptr : found->second;
}

std::vector<std::string> TableRegistry::ids_at(const Location& location) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> ids;
  for (auto [at, end] = places_.equal_range(location.path()); at != end; ++at) {
    if (location.scheme().empty() || location.same_as(at->second.location)) {
      ids.push_back(at->second.id);
    }
  }
  return ids;
}

std::vector<std::string> TableRegistry::ids_linked_from(const Location& location) const {
  std::error_code absent;
  if (!location.is_local() || !std::filesystem::exists(location.path(), absent)) {
    return {};
  }
  std::unique_lock lock(mutex_);
  const std::multimap<std::string, Place> places = places_;
  lock.unlock();
  std::vector<std::string> ids;
  for (const auto& [path, place] : places) {
    if (place.location.is_local() && std::filesystem::equivalent(path, location.path(), absent)) {
      ids.push_back(place.id);
    }
  }
  return ids;
}

std::shared_ptr<const source::Source> TableRegistry::known(const Location& location) const {
  const std::scoped_lock lock(mutex_);
  for (auto [at, end] = places_.equal_range(location.path()); at != end; ++at) {
    // Another shard's table is never polled, so what we have of it may be old.
    TrackedTable& tracked = *tables_.at(at->second.id);
    if (location.same_as(at->second.location) && tracked.resolved()->in_shard) {
      return tracked.table();
    }
  }
  return nullptr;
}

std::shared_ptr<const TableRegistry::Tables> TableRegistry::own_tables() const {
  const std::scoped_lock lock(mutex_);
  return own_;
}

std::vector<runner::DiscoveryError> TableRegistry::errors() const {
  const std::scoped_lock lock(mutex_);
  return errors_;
}

}  // namespace metasync::service
