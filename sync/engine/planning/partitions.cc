#include "engine/planning/partitions.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "engine/planning/refused_partitions.h"
#include "engine/planning/types.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using catalog::Partition;
using Partitions = std::vector<Partition>;
using Paths = std::unordered_set<std::string_view>;

/// Doubtful drops are withheld when they are all, or more than this and over a quarter of all.
constexpr std::size_t kFewDrops = 10;

Paths paths_of(const Partitions& partitions) {
  return partitions | std::views::transform(&Partition::path) | std::ranges::to<Paths>();
}

/// Moves those that `take` picks out of `from`, keeping the order of both.
template <typename Predicate>
Partitions extract_if(Partitions& from, const Predicate& take) {
  const auto tail = std::ranges::stable_partition(from, std::not_fn(take));
  Partitions taken(std::make_move_iterator(tail.begin()), std::make_move_iterator(tail.end()));
  from.erase(tail.begin(), tail.end());
  return taken;
}

/// The entry as we would register it, if it has the values that Hudi's tool gives.
Partition decoded(const Partition& entry) {
  if (entry.values.size() == 1 &&
      source::has_dashes_for_slashes(entry.path, entry.values.front())) {
    return {.values = {entry.path}, .path = entry.path};
  }
  Partition plain{.values = entry.values, .path = entry.path};
  std::ranges::transform(plain.values, plain.values.begin(), text::percent_decode);
  return plain;
}

/// Hudi's tool adds a folder under its own values at each commit that touches it. So
/// while that tool syncs, ours is the entry that goes.
Partitions take_decoded_twins(Partitions& listed) {
  std::set<Partition> twins;
  for (const Partition& entry : listed) {
    if (Partition plain = decoded(entry); plain.values != entry.values) {
      twins.insert(std::move(plain));
    }
  }
  return extract_if(listed, [&](const Partition& entry) {
    return twins.contains({.values = entry.values, .path = entry.path});
  });
}

class Matcher {
 public:
  Matcher(Plan& plan, const source::Paths& to_touch)
      : changes_(plan.partitions),
        to_touch_(to_touch),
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

  /// Hudi's tool registers a folder under still-encoded or dashed values. Such an entry serves.
  void match_encoded() {
    std::unordered_set<std::string> matched;
    std::erase_if(changes_.drop, [&](const Partition& entry) {
      if (!std::ranges::binary_search(changes_.add, decoded(entry)) ||
          !matched.insert(entry.path).second) {
        return false;
      }
      keep(entry, entry.path);
      return true;
    });
    std::erase_if(changes_.add, [&](const Partition& add) { return matched.contains(add.path); });
    std::ranges::sort(changes_.move);
    std::ranges::sort(changes_.refresh);
    std::ranges::sort(changes_.touch);
  }

 private:
  void keep(const Partition& entry, const std::string& path) {
    if (std::ranges::binary_search(to_touch_, path)) {
      changes_.touch.push_back({.values = entry.values, .path = path});
    }
    if (entry.path != path) {
      changes_.moved_from.emplace(entry.values, entry.path);
    }
    if (table_moves_ || entry.path != path) {
      changes_.move.push_back({.values = entry.values, .path = path});
    } else if (entry.stale && !cascade_) {
      changes_.refresh.push_back({.values = entry.values, .path = path});
    }
  }

  PartitionChanges& changes_;
  const source::Paths& to_touch_;
  bool table_moves_;
  bool cascade_;
};

/// Whether an entry's values can only have come from a misread path: they are in another order, or
/// one has its key in front, or is the count of a timestamp.
bool is_misread(const catalog::PartitionValues& listed, const Partition& live) {
  const auto is_same = [](const std::string& old, const std::string& value) {
    return old == value || (text::to_integer(old) && can_hold({.name = "timestamp"}, value));
  };
  return std::ranges::is_permutation(listed, live.values) ||
         std::ranges::equal(listed, live.values, is_same) ||
         (listed.size() == 1 && listed.front() == live.path);
}

/// Takes the drops out of `changes` that may rest on a fault, if there are too many for a table of
/// `total`: the storage may be away, or the settings may give other values for a live folder.
Partitions take_mass_drop(PartitionChanges& changes, const std::set<std::string>& missing,
                          std::size_t total) {
  std::unordered_map<std::string_view, const Partition*> added;
  if (changes.drop.size() > kFewDrops) {
    for (const Partition& add : changes.add) {
      added.emplace(add.path, &add);
    }
  }
  const auto is_doubtful = [&](const Partition& drop) {
    const auto live = added.find(drop.path);
    return missing.contains(drop.path) ||
           (live != added.end() && !is_misread(drop.values, *live->second));
  };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(changes.drop, is_doubtful));
  return count == total || (count > kFewDrops && count * 4 > total)
             ? extract_if(changes.drop, is_doubtful)
             : Partitions();
}

void guard_drops(const std::set<std::string>& missing, std::size_t total, Plan& plan) {
  PartitionChanges& changes = plan.partitions;
  changes.withheld = take_mass_drop(changes, missing, total);
  // A second entry for a folder would show its rows twice.
  const Paths still_listed = paths_of(changes.withheld);
  const Partitions revalued = extract_if(
      changes.add, [&](const Partition& add) { return still_listed.contains(add.path); });
  if (!revalued.empty()) {
    plan.warnings.push_back(
        std::format("The folder {:?} gives the values {:?}, but the catalog lists it under others. "
                    "If those are right, name the --partition-value-extractor that made them.",
                    revalued.front().path, text::join(revalued.front().values, ",")));
  }
}

}  // namespace

std::set<std::string> plan_partitions(LakeContent& content, Observed& observed,
                                      const TableSettings& settings, Plan& plan) {
  Partitions& live = content.partitions;
  Partitions& listed = observed.partitions;
  std::ranges::sort(live);
  std::ranges::sort(listed);
  const std::size_t total = listed.size();
  PartitionChanges& changes = plan.partitions;
  const bool can_add = has_keys(plan.after, content.keys);
  std::set<std::string> refused;
  if (can_add && !content.keys.empty()) {
    refused = refuse_partitions(content, listed, observed.capabilities, plan);
  }
  if (plan.entry == EntryChange::recreate || !can_add) {
    const Paths live_paths = paths_of(live);
    changes.drop = extract_if(listed, [&](const Partition& entry) {
      return !live_paths.contains(entry.path) && !content.unparsable_paths.contains(entry.path);
    });
    changes.add = can_add ? std::move(live) : Partitions();
  } else {
    const Partitions twins = observed.has_other_tool ? take_decoded_twins(listed) : Partitions();
    Matcher matcher(plan, content.to_touch);
    matcher.match_values(std::move(live), std::move(listed));
    matcher.match_encoded();
    changes.drop.append_range(twins);
    std::ranges::sort(changes.drop);
  }
  if (!settings.policy.allow_mass_drop) {
    guard_drops(content.missing, total, plan);
  }
  return refused;
}

}  // namespace metasync::engine
