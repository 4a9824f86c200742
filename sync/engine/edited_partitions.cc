#include "engine/edited_partitions.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "metasync/catalog/partitions.h"
#include "metasync/source/spark_schema.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using catalog::PartitionValues;

/// The folders in which writers put a partition with these values, encoded or not.
source::Paths usual_paths(const std::vector<source::PartitionKey>& keys,
                          const PartitionValues& values) {
  std::vector<std::string> encoded;
  for (const std::string& value : values) {
    encoded.push_back(
        catalog::partition_name(std::array{catalog::Column{.name = "k"}}, {value}).substr(2));
  }
  source::Paths paths;
  for (const std::vector<std::string>& spelling : {values, encoded}) {
    std::vector<std::string> with_keys;
    for (const auto& [key, value] : std::views::zip(keys, spelling)) {
      with_keys.push_back(key.name + "=" + value);
    }
    paths.push_back(text::join(with_keys, "/"));
    paths.push_back(text::join(spelling, "/"));
  }
  if (values.size() == 1) {
    std::ranges::replace(paths.emplace_back(values.front()), '-', '/');  // A date.
  }
  std::erase_if(paths, [](const std::string& path) {
    return path.empty() || !catalog::is_relative(path) || path.contains('\0') ||
           std::ranges::any_of(text::split(path, '/'), [](std::string_view name) {
             return name.empty() || name == "." || name == "..";
           });
  });
  return paths;
}

}  // namespace

std::optional<source::Paths> paths_of_edited(const catalog::Table& entry,
                                             const TableSettings& settings,
                                             const source::Partitioning& partitioning,
                                             source::Snapshot& snapshot,
                                             catalog::MetaSyncOperations& catalog) {
  const EditedPartitions& edited = *settings.edited;
  std::vector<PartitionValues> all;
  std::ranges::set_union(edited.added, edited.altered_or_dropped, std::back_inserter(all));
  const std::vector<source::PartitionKey> keys = partitioning.keys();
  if (std::ranges::any_of(all, [&](const auto& values) { return values.size() != keys.size(); })) {
    return std::nullopt;  // They are of an earlier entry.
  }
  std::set<std::string> paths;
  for (const PartitionValues& values : all) {
    paths.insert_range(usual_paths(keys, values));
  }
  for (const catalog::Partition& listed :
       catalog.get_partitions_in_batches(entry, all, settings.batch_size.value())) {
    if (!catalog::is_relative(listed.path)) {
      continue;
    }
    // Spark's ADD PARTITION keeps its effect, by a rule of the full comparison.
    if (source::is_made_by_spark(entry, settings.mapping) && snapshot.is_added_empty(listed.path)) {
      return std::nullopt;
    }
    paths.insert(listed.path);
  }
  source::Paths candidates(paths.begin(), paths.end());
  // One that was only added can't stand in the way of a folder: that would have been listed.
  std::set<PartitionValues> unexplained = edited.altered_or_dropped;
  const source::Paths live = snapshot.live_among(candidates, "");
  for (const std::string& path : live) {
    for (const PartitionValues& values : partitioning.candidate_values(path)) {
      unexplained.erase(values);
    }
  }
  return unexplained.empty() ? std::optional(std::move(candidates)) : std::nullopt;
}

}  // namespace metasync::engine
