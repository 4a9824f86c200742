#include "engine/comparison.h"

#include <algorithm>

#include "engine/planning/entry.h"
#include "metasync/digest.h"

namespace metasync::engine {
namespace {

constexpr std::size_t kExamples = 10;

/// Counts those of `all` that are not `expected`, and keeps the first few.
std::size_t count_beyond(const std::vector<catalog::Partition>& all,
                         const std::vector<catalog::Partition>& expected,
                         std::vector<catalog::Partition>& examples) {
  std::size_t count = 0;
  for (const catalog::Partition& partition : all) {
    if (!std::ranges::binary_search(expected, partition) && ++count <= kExamples) {
      examples.push_back(partition);
    }
  }
  return count;
}

}  // namespace

std::optional<Outcome::Time> next_comparison(const SyncState& state,
                                             const TableSettings& settings) {
  const std::chrono::milliseconds interval = settings.policy.verify_interval;
  if (interval.count() == 0) {
    return std::nullopt;
  }
  constexpr std::int64_t kShares = 1000;
  const auto share =
      static_cast<std::int64_t>(Digest().add(catalog_location(settings).path()).value() % kShares);
  return state.compared ? *state.compared + interval - (interval / 4 * share / kShares)
                        : Deadline();
}

bool is_comparison_due(const SyncState& state, const TableSettings& settings, Outcome::Time now) {
  if (settings.policy.comparison != Comparison::when_due) {
    return settings.policy.comparison == Comparison::now;
  }
  // A time that is an interval ahead is from a clock that was wrong.
  const std::optional<Outcome::Time> due = next_comparison(state, settings);
  return due && (now >= *due || *due > now + (2 * settings.policy.verify_interval));
}

Drift drift_between(const Plan& incremental, const Plan& full) {
  const PartitionChanges& all = full.partitions;
  const PartitionChanges& expected = incremental.partitions;
  PartitionChanges examples;
  const Counts counts{
      .partitions_added = count_beyond(all.add, expected.add, examples.add),
      .partitions_updated = count_beyond(all.move, expected.move, examples.move) +
                            count_beyond(all.refresh, expected.refresh, examples.refresh),
      .partitions_dropped = count_beyond(all.drop, expected.drop, examples.drop)};
  const bool withholds = count_beyond(all.withheld, {}, examples.withheld) > 0;
  for (const catalog::Partition& moved : examples.move) {
    if (const auto old = all.moved_from.find(moved.values); old != all.moved_from.end()) {
      examples.moved_from.insert(*old);
    }
  }
  return {.found = counts != Counts() || withholds || differs(incremental.after, full.after),
          .counts = counts,
          .examples = std::move(examples)};
}

}  // namespace metasync::engine
