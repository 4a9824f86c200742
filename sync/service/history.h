#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <vector>

#include "metasync/engine/sync.h"
#include "service/timing.h"

namespace metasync::service {

/// The last hour of the whole lake, for the console's charts. Safe to share between threads.
class History {
 public:
  static constexpr std::chrono::seconds kStep{15};

  struct Sample {
    Time time;
    double longest_lag_seconds = 0;
    engine::Counts changes;  // Since the sample before.
  };

  void count_changes(const engine::Counts& counts);
  /// To be called once each `kStep`.
  void add_sample(double longest_lag_seconds);
  /// The oldest first.
  [[nodiscard]] std::vector<Sample> samples() const;

 private:
  mutable std::mutex mutex_;
  std::deque<Sample> samples_;
  engine::Counts changes_;
};

}  // namespace metasync::service
