#include "engine/planning/partitions.h"

#include <algorithm>
#include <format>
#include <unordered_set>

#include "metasync/text.h"

namespace metasync::engine {
namespace {

using catalog::Partition;
using Partitions = std::vector<Partition>;
using Paths = std::unordered_set<std::string_view>;

/// Unexplained drops are withheld when they are more than this, and over a quarter of all.
constexpr std::size_t kFewDrops = 10;

Paths paths_of(const Partitions& partitions) {
  Paths paths;
  for (const Partition& partition : partitions) {
    paths.insert(partition.path);
  }
  return paths;
}

/// Moves those that `take` picks out of `from`, keeping the order of both.
template <typename Predicate>
Partitions extract_if(Partitions& from, const Predicate& take) {
  const auto tail = std::ranges::stable_partition(from, std::not_fn(take));
  Partitions taken(std::make_move_iterator(tail.begin()), std::make_move_iterator(tail.end()));
  from.erase(tail.begin(), tail.end());
  return taken;
}

void refuse_twins(const Partitions& live, Plan& plan) {
  const auto twin = std::ranges::adjacent_find(live, {}, &Partition::values);
  if (twin != live.end()) {
    plan.refusals.push_back(std::format(
        "The folders {:?} and {:?} both hold data, and both give the partition values {:?}. The "
        "catalog can point at only one. Rewrite one into the other with Hudi, or tell them apart "
        "with --partition-pattern.",
        twin[0].path, twin[1].path, text::join(twin->values, ",")));
  }
}

class Matcher {
 public:
  explicit Matcher(Plan& plan)
      : changes_(plan.partitions),
        table_moves_(plan.before && plan.before->location != plan.after.location),
        cascade_(plan.cascade) {}

  /// Both are sorted by values. What has no match is added or dropped.
  void match_values(Partitions live, Partitions listed) {
    auto entry = listed.begin();
    for (Partition& folder : live) {
      for (; entry != listed.end() && entry->values < folder.values; ++entry) {
        changes_.drop.push_back(std::move(*entry));
      }
      if (entry != listed.end() && entry->values == folder.values) {
        keep(*entry++, folder.path);
      } else {
        changes_.add.push_back(std::move(folder));
      }
    }
    std::move(entry, listed.end(), std::back_inserter(changes_.drop));
  }

  /// Hudi's tool registers a folder under its still-encoded values. Such an entry serves.
  void match_encoded() {
    std::unordered_set<std::string> matched;
    std::erase_if(changes_.drop, [&](const Partition& entry) {
      Partition decoded{.values = entry.values, .path = entry.path};
      std::ranges::transform(decoded.values, decoded.values.begin(), text::percent_decode);
      if (!std::ranges::binary_search(changes_.add, decoded) ||
          !matched.insert(entry.path).second) {
        return false;
      }
      keep(entry, entry.path);
      return true;
    });
    std::erase_if(changes_.add, [&](const Partition& add) { return matched.contains(add.path); });
    std::ranges::sort(changes_.move);
    std::ranges::sort(changes_.refresh);
  }

 private:
  void keep(const Partition& entry, const std::string& path) {
    if (table_moves_ || entry.path != path) {
      changes_.move.push_back({.values = entry.values, .path = path});
    } else if (entry.stale && !cascade_) {
      changes_.refresh.push_back({.values = entry.values, .path = path});
    }
  }

  PartitionChanges& changes_;
  bool table_moves_;
  bool cascade_;
};

/// Takes the unexplained drops out of `drops`, if there are too many for a table of `total`.
Partitions take_mass_drop(Partitions& drops, std::size_t total, const Explains& explains) {
  const auto too_many = [&](std::size_t count) { return count > kFewDrops && count * 4 > total; };
  const auto unexplained = [&](const Partition& drop) { return !explains(drop.path); };
  if (!too_many(drops.size()) ||
      !too_many(static_cast<std::size_t>(std::ranges::count_if(drops, unexplained)))) {
    return {};
  }
  return extract_if(drops, unexplained);
}

}  // namespace

void plan_partitions(Partitions live, Partitions listed, const Policy& policy,
                     const Explains& explains, Plan& plan) {
  std::ranges::sort(live);
  std::ranges::sort(listed);
  refuse_twins(live, plan);
  const std::size_t total = listed.size();
  PartitionChanges& changes = plan.partitions;
  if (plan.entry == EntryChange::recreate) {
    const Paths live_paths = paths_of(live);
    changes.drop = extract_if(
        listed, [&](const Partition& entry) { return !live_paths.contains(entry.path); });
    changes.add = std::move(live);
  } else {
    Matcher matcher(plan);
    matcher.match_values(std::move(live), std::move(listed));
    matcher.match_encoded();
  }
  if (policy.allow_mass_drop) {
    return;
  }
  changes.withheld = take_mass_drop(changes.drop, total, explains);
  // A second entry for a folder would show its rows twice.
  const Paths still_listed = paths_of(changes.withheld);
  const Partitions revalued = extract_if(
      changes.add, [&](const Partition& add) { return still_listed.contains(add.path); });
  if (!revalued.empty()) {
    plan.warnings.push_back(
        std::format("The folder {:?} gives the values {:?}, but the catalog lists it under others. "
                    "If those are "
                    "right, name the --partition-value-extractor that made them.",
                    revalued.front().path, text::join(revalued.front().values, ",")));
  }
}

}  // namespace metasync::engine
