#include "support/catalog/memory_catalog.h"

#include <algorithm>
#include <cctype>

#include "metasync/catalog/hive_type.h"
#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"
#include "metasync/location.h"
#include "metasync/text.h"

namespace metasync::test {
namespace {

using catalog::Column;
using catalog::Partition;
using catalog::PartitionValues;
using catalog::Table;
using catalog::TableName;

TableName lowered(const TableName& name) {
  return {.database = text::lower(name.database), .table = text::lower(name.table)};
}

void check_length(const std::string& what, std::string_view value, std::size_t limit) {
  if (value.size() > limit && text::utf16_length(value) > limit) {
    throw CatalogRefusal(what + " is longer than " + std::to_string(limit) + " characters.");
  }
}

void check_name(const std::string& name, std::size_t limit) {
  check_length("A name", name, limit);
  if (name.empty() || !std::ranges::all_of(
                          name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; })) {
    throw CatalogRefusal(name + " is not a valid object name.");
  }
}

void admit_columns(std::vector<Column>& columns, std::size_t name_limit,
                   std::size_t comment_limit) {
  std::set<std::string_view> names;
  for (Column& column : columns) {
    column.name = text::lower(column.name);
    check_length("A column's name", column.name, name_limit);
    check_length("The comment of " + column.name, column.comment, comment_limit);
    if (!catalog::HiveType::parse(column.type)) {
      throw CatalogRefusal("Invalid column type: " + column.type);
    }
    if (!names.insert(column.name).second) {
      throw CatalogRefusal("Two columns are named " + column.name + ".");
    }
  }
}

std::string parameter(const Table& table, const std::string& key) {
  const auto found = table.parameters.find(key);
  return found == table.parameters.end() ? "" : found->second;
}

}  // namespace

MemoryCatalog::Entry& MemoryCatalog::entry(const TableName& name) {
  const auto found = entries_.find(lowered(name));
  if (found == entries_.end()) {
    throw CatalogConflict(name.text() + " table not found.");
  }
  return found->second;
}

bool MemoryCatalog::database_exists(const std::string& database) {
  return databases_.contains(text::lower(database));
}

void MemoryCatalog::create_database(const std::string& database) {
  check_name(database, options_.capabilities.limits.name);
  databases_.insert(text::lower(database));
}

std::optional<Table> MemoryCatalog::get_table(const TableName& name) {
  const auto found = entries_.find(lowered(name));
  return found == entries_.end() ? std::nullopt : std::optional(found->second.table);
}

Table MemoryCatalog::admit(const Table& table) const {
  const catalog::Limits& limits = options_.capabilities.limits;
  Table kept = table;
  kept.name = lowered(table.name);
  check_name(kept.name.table, limits.name);
  if (!databases_.contains(kept.name.database)) {
    throw CatalogRefusal("There is no database named " + kept.name.database + ".");
  }
  admit_columns(kept.columns, limits.column_name, limits.comment);
  admit_columns(kept.partition_keys, limits.name, limits.comment);
  check_length("The location", kept.location, limits.location);
  for (const catalog::Properties* properties : {&kept.parameters, &kept.serde_parameters}) {
    for (const auto& [key, value] : *properties) {
      check_length("A parameter's key", key, limits.parameter_key);
    }
  }
  if (kept.type == "EXTERNAL_TABLE" || kept.type == "MANAGED_TABLE") {
    kept.type = parameter(kept, "EXTERNAL") == "TRUE" ? "EXTERNAL_TABLE" : "MANAGED_TABLE";
  }
  kept.parameters.try_emplace("transient_lastDdlTime", "1700000000");
  return kept;
}

void MemoryCatalog::create_table(const Table& table) {
  Table kept = admit(table);
  if (!kept.location.empty()) {
    kept.location = Location(kept.location).qualified();
  }
  if (!entries_.try_emplace(kept.name, Entry{.table = kept}).second) {
    throw CatalogConflict("Table " + kept.name.text() + " already exists.");
  }
}

void MemoryCatalog::check_alteration(const Table& stored, const Table& wanted) const {
  if (wanted.name != stored.name) {
    if (!options_.capabilities.renames) {
      throw CatalogRefusal("This catalog can't rename a table.");
    }
    if (entries_.contains(wanted.name)) {
      throw CatalogConflict("Table " + wanted.name.text() + " already exists.");
    }
  }
  if (!std::ranges::equal(stored.partition_keys, wanted.partition_keys, {}, &Column::name,
                          &Column::name)) {
    throw CatalogRefusal("The partition keys can't be changed.");
  }
  const auto names = catalog::incompatible_by_position(stored.columns, wanted.columns);
  if (options_.checks_types && !names.empty()) {
    throw CatalogRefusal("These columns have types incompatible with those in their positions: " +
                         text::join(names, ","));
  }
}

void MemoryCatalog::alter_table(const Table& before, const Table& after,
                                const catalog::AlterOptions& options) {
  Entry& stored = entry(before.name);
  const std::string& key = options.unless_changed;
  if (options_.conditional_writes && !key.empty() &&
      parameter(stored.table, key) != parameter(before, key)) {
    throw CatalogConflict("The table has been modified: " + key + " has another value.");
  }
  Table kept = admit(after);
  check_alteration(stored.table, kept);
  if (options.cascade && options_.capabilities.cascades) {
    for (auto& [values, partition] : stored.partitions) {
      partition.columns = kept.columns;
      partition.formats = kept.formats;
    }
  }
  auto node = entries_.extract(stored.table.name);
  node.key() = kept.name;
  node.mapped().table = std::move(kept);
  entries_.insert(std::move(node));
}

void MemoryCatalog::drop_table(const TableName& name) { entries_.erase(lowered(name)); }

std::vector<PartitionValues> MemoryCatalog::list_partitions(const Table& table) {
  std::vector<PartitionValues> all;
  for (const auto& [values, partition] : entry(table.name).partitions) {
    all.push_back(values);
  }
  // No caller may count on an order.
  std::ranges::reverse(all);
  return all;
}

std::vector<Partition> MemoryCatalog::get_partitions(const Table& table,
                                                     std::span<const PartitionValues> values) {
  const auto& stored = entry(table.name).partitions;
  std::vector<Partition> partitions;
  for (const PartitionValues& wanted : values) {
    if (const auto found = stored.find(wanted); found != stored.end()) {
      const StoredPartition& partition = found->second;
      partitions.push_back(
          {.values = wanted,
           .path = catalog::partition_path(table, partition.location),
           .stale = catalog::is_stale(table, partition.columns, partition.formats)});
    }
  }
  std::ranges::reverse(partitions);
  return partitions;
}

void MemoryCatalog::check_batch(const Table& table, std::span<const Partition> partitions) const {
  const catalog::Limits& limits = options_.capabilities.limits;
  std::set<std::string> names;
  for (const Partition& partition : partitions) {
    if (partition.values.empty() || partition.values.size() != table.partition_keys.size()) {
      throw CatalogRefusal("A partition's values don't fit the partition keys.");
    }
    for (const std::string& value : partition.values) {
      check_length("A partition value", value, limits.partition_value);
    }
    const std::string name = catalog::partition_name(table.partition_keys, partition.values);
    check_length("A partition's name", name, limits.partition_name);
    check_length("A partition's location", catalog::partition_location(table, partition.path),
                 limits.location);
    if (!names.insert(name).second) {
      throw CatalogRefusal("The batch has " + name + " twice.");
    }
  }
}

void MemoryCatalog::add_partitions(const Table& table, std::span<const Partition> partitions) {
  Entry& stored = entry(table.name);
  check_batch(stored.table, partitions);
  for (const Partition& partition : partitions) {
    stored.partitions.try_emplace(
        partition.values,
        StoredPartition{.location = catalog::partition_location(table, partition.path),
                        .columns = table.columns,
                        .formats = table.formats,
                        .serde_parameters = table.serde_parameters});
  }
}

void MemoryCatalog::update_partitions(const Table& table, std::span<const Partition> partitions) {
  Entry& stored = entry(table.name);
  check_batch(stored.table, partitions);
  for (const Partition& partition : partitions) {
    const auto found = stored.partitions.find(partition.values);
    if (found == stored.partitions.end()) {
      continue;
    }
    StoredPartition& kept = found->second;
    kept.location = catalog::partition_location(table, partition.path);
    kept.columns = table.columns;
    kept.formats = table.formats;
    for (const auto& [key, value] : table.serde_parameters) {
      kept.serde_parameters[key] = value;
    }
  }
}

void MemoryCatalog::remove_partitions(const Table& table, std::span<const Partition> partitions) {
  Entry& stored = entry(table.name);
  for (const Partition& partition : partitions) {
    stored.partitions.erase(partition.values);
  }
}

void MemoryCatalog::transact(const TableName& /*name*/, const std::function<void()>& work) {
  if (!options_.capabilities.transactions) {
    work();
    return;
  }
  MemoryCatalog saved = *this;
  try {
    work();
  } catch (...) {
    *this = std::move(saved);
    throw;
  }
}

}  // namespace metasync::test
