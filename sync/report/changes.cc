#include "report/changes.h"

#include <algorithm>
#include <array>
#include <vector>

#include "metasync/catalog/partitions.h"
#include "metasync/safe_text.h"
#include "metasync/text.h"

namespace metasync::report {
namespace {

using engine::Plan;
using Names = std::vector<std::string>;

constexpr const char* kStale = "stale columns or formats";
constexpr const char* kFresh = "those of the table";

std::optional<std::string> shown(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(redact(text));
}

std::string keys_of(const catalog::Table& entry) {
  Names keys;
  for (const catalog::Column& key : entry.partition_keys) {
    keys.push_back(key.name + " " + key.type);
  }
  return text::join(keys, ", ");
}

std::vector<Difference> all_but_partitions(const Plan& plan) {
  std::vector<Difference> all;
  if (plan.create_database) {
    all.push_back({"database", plan.name.database, std::nullopt, "created"});
  }
  if (plan.entry == engine::EntryChange::create) {
    all.push_back({"entry", "", std::nullopt, "created"});
  } else if (plan.entry == engine::EntryChange::recreate) {
    all.push_back({"entry", "", "the old one, with all its partitions", "built anew"});
    all.push_back(
        {"partition_keys", "", shown(keys_of(plan.before.value())), shown(keys_of(plan.after))});
  }
  for (const engine::ColumnChange& column : plan.columns) {
    const bool is_comment = column.kind == engine::ColumnChange::Kind::commented;
    all.push_back({is_comment ? "comment" : "column", column.name, shown(column.before),
                   shown(column.after)});
  }
  if (plan.cascade) {
    all.push_back({"partition_columns", "", kStale, kFresh});
  }
  all.append_range(entry_differences(plan));
  return all;
}

using engine::PartitionChanges;
using List = std::vector<catalog::Partition> PartitionChanges::*;

constexpr std::array kLists{&PartitionChanges::add,     &PartitionChanges::move,
                            &PartitionChanges::drop,    &PartitionChanges::withheld,
                            &PartitionChanges::refresh, &PartitionChanges::touch};

Difference difference_of(const catalog::Partition& partition, List list,
                         const PartitionChanges& changes, const Plan& plan) {
  const catalog::Table& before = plan.before ? *plan.before : plan.after;
  const auto place = [](const catalog::Table& table, const std::string& path) {
    return redact(catalog::partition_location(table, path));
  };
  if (list == &PartitionChanges::drop || list == &PartitionChanges::withheld) {
    return {list == &PartitionChanges::drop ? "partition" : "withheld",
            catalog::partition_name(before.partition_keys, partition.values),
            place(before, partition.path), std::nullopt};
  }
  std::string name = catalog::partition_name(plan.after.partition_keys, partition.values);
  if (list == &PartitionChanges::refresh) {
    return {"partition_columns", std::move(name), kStale, kFresh};
  }
  if (list == &PartitionChanges::touch) {
    return {"touch", std::move(name), std::nullopt, "now"};
  }
  Difference difference{"partition", std::move(name), std::nullopt,
                        place(plan.after, partition.path)};
  if (list == &PartitionChanges::move) {
    const auto old = changes.moved_from.find(partition.values);
    difference.before =
        place(before, old == changes.moved_from.end() ? partition.path : old->second);
  }
  return difference;
}

bool has_same(List list, const Plan* a, const Plan* b) {
  const auto old_location = [](const Plan* plan) {
    return plan->before ? plan->before->location : "";
  };
  return a->partitions.*list == b->partitions.*list && a->after.location == b->after.location &&
         (list == &PartitionChanges::add || old_location(a) == old_location(b)) &&
         (list != &PartitionChanges::move || a->partitions.moved_from == b->partitions.moved_from);
}

/// Adds `name` to those of the first item that `is_same`, or else of a new one.
template <typename Item, typename IsSame>
void merge(std::vector<std::pair<Item, Names>>& merged, const Item& item, const std::string& name,
           const IsSame& is_same) {
  const auto same =
      std::ranges::find_if(merged, [&](const auto& pair) { return is_same(pair.first, item); });
  (same == merged.end() ? merged.emplace_back(item, Names()) : *same).second.push_back(name);
}

}  // namespace

void visit_partitions(const PartitionChanges& changes, const Plan& plan,
                      const std::function<void(const Difference&)>& visit) {
  for (const List list : kLists) {
    for (const catalog::Partition& partition : changes.*list) {
      visit(difference_of(partition, list, changes, plan));
    }
  }
}

void visit_changes(
    std::span<const Plan* const> plans,
    const std::function<void(const Difference&, std::span<const std::string>)>& visit) {
  const auto unless_all = [&](const Names& names) {
    return names.size() == plans.size() ? std::span<const std::string>() : std::span(names);
  };
  std::vector<std::pair<Difference, Names>> differences;
  for (const Plan* plan : plans) {
    for (const Difference& difference : all_but_partitions(*plan)) {
      merge(differences, difference, plan->name.text(), std::equal_to());
    }
  }
  for (const auto& [difference, names] : differences) {
    visit(difference, unless_all(names));
  }
  // There may be a million partitions, so whole lists are compared.
  for (const List list : kLists) {
    std::vector<std::pair<const Plan*, Names>> groups;
    for (const Plan* plan : plans) {
      merge(groups, plan, plan->name.text(), std::bind_front(has_same, list));
    }
    for (const auto& [plan, names] : groups) {
      for (const catalog::Partition& partition : plan->partitions.*list) {
        visit(difference_of(partition, list, plan->partitions, *plan), unless_all(names));
      }
    }
  }
}

Json change_json(const Difference& change, std::span<const std::string> entries) {
  Json json{{"part", change.part},
            {"name", unless_empty(change.name)},
            {"before", or_null(change.before)},
            {"after", or_null(change.after)}};
  if (!entries.empty()) {
    json["entries"] = entries;
  }
  return json;
}

}  // namespace metasync::report
