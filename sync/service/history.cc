#include "service/history.h"

#include <utility>

namespace metasync::service {

void History::count_changes(const engine::Counts& counts) {
  const std::scoped_lock lock(mutex_);
  changes_.columns_added += counts.columns_added;
  changes_.partitions_added += counts.partitions_added;
  changes_.partitions_updated += counts.partitions_updated;
  changes_.partitions_dropped += counts.partitions_dropped;
}

void History::add_sample(double longest_lag_seconds) {
  constexpr std::size_t kKept = std::chrono::hours(1) / kStep;
  const std::scoped_lock lock(mutex_);
  samples_.emplace_back(std::chrono::system_clock::now(), longest_lag_seconds,
                        std::exchange(changes_, {}));
  if (samples_.size() > kKept) {
    samples_.pop_front();
  }
}

std::vector<History::Sample> History::samples() const {
  const std::scoped_lock lock(mutex_);
  return {samples_.begin(), samples_.end()};
}

}  // namespace metasync::service
