#include "collect/grouping.h"

#include <algorithm>

#include "metasync/catalog/entry.h"
#include "metasync/engine/entry_status.h"
#include "metasync/location.h"
#include "metasync/text.h"

namespace metasync::collect {
namespace {

using catalog::Table;

constexpr std::size_t kSuffixLength = 3;

bool has_suffix(std::string_view name) {
  return name.size() > kSuffixLength && (name.ends_with("_ro") || name.ends_with("_rt"));
}

std::string serde_parameter(const Table& entry, std::string_view key) {
  const auto found = entry.serde_parameters.find(key);
  return found == entry.serde_parameters.end() ? "" : found->second;
}

/// What Spark is told. It is false for a copy-on-write table.
std::optional<bool> is_read_optimized(const Table& entry) {
  return text::to_boolean(serde_parameter(entry, "hoodie.query.as.ro.table"));
}

bool is_real_time(const Table& entry) { return entry.formats.input.contains("Realtime"); }

std::optional<lake::TableType> type_of(const std::vector<Table>& entries) {
  const Table& first = entries.front();
  if (entries.size() > 1 || is_real_time(first) || is_read_optimized(first) == true) {
    return lake::TableType::merge_on_read;
  }
  // Both views of a table in ORC have Hive's own input format.
  if (is_read_optimized(first) == false && first.formats.input.contains("Hoodie")) {
    return lake::TableType::copy_on_write;
  }
  return std::nullopt;
}

/// A copy-on-write table may be called "fares_ro", and a merge-on-read one have "fares_ro_rt".
catalog::TableName name_of(const Group& group) {
  catalog::TableName name = group.entries.front().name;
  if (group.type == lake::TableType::merge_on_read && has_suffix(name.table) &&
      std::ranges::all_of(group.entries, [&](const Table& entry) {
        return entry.name.table.size() == name.table.size();
      })) {
    name.table.resize(name.table.size() - kSuffixLength);
  }
  return name;
}

}  // namespace

std::string_view stem_of(std::string_view name) {
  while (has_suffix(name)) {
    name.remove_suffix(kSuffixLength);
  }
  return name;
}

std::vector<Group> group_entries(std::vector<Table> entries) {
  std::vector<Group> groups;
  for (Table& entry : entries) {
    const bool is_hudi = engine::is_lake_entry(entry) && !catalog::is_delta_entry(entry);
    const std::string folder = is_hudi ? catalog::folder_of(entry) : "";
    auto group = std::ranges::find_if(groups, [&](const Group& other) {
      return !folder.empty() && !other.location.empty() &&
             Location(folder).same_as(Location(other.location));
    });
    if (group == groups.end()) {
      group = groups.insert(group, {.is_hudi = is_hudi, .location = folder});
    }
    group->entries.push_back(std::move(entry));
  }
  for (Group& group : groups) {
    group.type = group.is_hudi ? type_of(group.entries) : std::nullopt;
    group.name = group.entries.front().name;
  }
  for (Group& group : groups) {
    // Instants refer to a Hudi table by name, so no two may share one.
    const catalog::TableName name = name_of(group);
    if (std::ranges::none_of(
            groups, [&](const Group& other) { return other.is_hudi && other.name == name; })) {
      group.name = name;
    }
  }
  return groups;
}

ViewKind view_of(const Table& entry) {
  if (entry.formats.input.contains("Hoodie")) {
    return is_real_time(entry) ? ViewKind::real_time : ViewKind::read_optimized;
  }
  if (const std::optional<bool> read_optimized = is_read_optimized(entry)) {
    return *read_optimized ? ViewKind::read_optimized : ViewKind::real_time;
  }
  return ViewKind::unknown;
}

}  // namespace metasync::collect
