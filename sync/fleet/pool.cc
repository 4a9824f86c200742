#include "metasync/fleet/pool.h"

#include <algorithm>
#include <set>
#include <utility>

namespace metasync::fleet {

Pool::Connection Pool::take(const std::shared_ptr<const catalog::Endpoint>& endpoint) {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return in_use_ < size_; });
  ++in_use_;
  auto chosen = std::ranges::find_last(idle_, endpoint, &Connection::endpoint).begin();
  if (chosen == idle_.end()) {
    if (in_use_ + idle_.size() <= size_) {
      return {};
    }
    chosen = idle_.begin();  // Another catalog's, which must make room.
  }
  Connection connection = std::move(*chosen);
  idle_.erase(chosen);
  return connection;
}

void Pool::give_back(Connection connection) {
  const std::scoped_lock lock(mutex_);
  if (connection.catalog) {
    idle_.push_back(std::move(connection));
  }
  --in_use_;
  freed_.notify_one();
}

void Pool::use(const std::shared_ptr<const catalog::Endpoint>& endpoint,
               const std::function<void(catalog::MetaSyncOperations&)>& work) {
  Connection connection = take(endpoint);
  try {
    if (connection.endpoint != endpoint) {
      connection.catalog.reset();
      connection = {endpoint, connect_(*endpoint)};
    }
    work(*connection.catalog);
  } catch (...) {
    give_back(std::move(connection));
    throw;
  }
  give_back(std::move(connection));
}

void Pool::close_idle() {
  const std::scoped_lock lock(mutex_);
  idle_.clear();
}

void check_endpoints(const config::Config& config) {
  std::set<const catalog::Endpoint*> checked;
  for (const std::vector<config::Job>* jobs : {&config.jobs, &config.roots}) {
    for (const config::Job& job : *jobs) {
      if (job.enabled && checked.insert(job.endpoint.get()).second) {
        std::ignore = catalog::connect(*job.endpoint);
      }
    }
  }
}

}  // namespace metasync::fleet
