#include "support/catalog/memory_catalog.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "core/metastore.h"
#include "metasync/catalog/checks.h"
#include "metasync/catalog/hive_type.h"
#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"
#include "metasync/location.h"
#include "metasync/system.h"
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

void admit_columns(std::vector<Column>& columns) {
  for (Column& column : columns) {
    column.name = text::lower(column.name);
    if (!catalog::HiveType::parse(column.type)) {
      throw CatalogRefusal("Invalid column type: " + column.type);
    }
  }
}

void check_name(const std::string& name) {
  if (name.empty() || !std::ranges::all_of(
                          name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; })) {
    throw CatalogRefusal(name + " is not a valid object name.");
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

std::vector<std::string> MemoryCatalog::list_databases() {
  return databases_ | std::views::keys | std::ranges::to<std::vector>();
}

std::vector<std::string> MemoryCatalog::list_tables(const std::string& database) {
  std::vector<std::string> names;
  for (const auto& [name, _] : entries_) {
    if (name.database == text::lower(database)) {
      names.push_back(name.table);
    }
  }
  return names;
}

bool MemoryCatalog::database_exists(const std::string& database) {
  return databases_.contains(text::lower(database));
}

void MemoryCatalog::create_database(const std::string& database) {
  catalog::check_database(database, options_.capabilities.limits);
  check_name(database);
  databases_.try_emplace(text::lower(database));
}

catalog::Properties MemoryCatalog::get_database_parameters(const std::string& database) {
  return database_exists(database) ? databases_.at(text::lower(database)) : catalog::Properties();
}

void MemoryCatalog::set_database_parameter(const std::string& database, const std::string& key,
                                           const std::string& value) {
  catalog::check_database_parameter(database, key, value);
  if (!database_exists(database)) {
    catalog::throw_database_gone(database);
  }
  catalog::put_parameter(databases_.at(text::lower(database)), key, value);
}

catalog::TypeCheck MemoryCatalog::type_check(const Table& /*table*/) {
  return options_.checks_types ? options_.type_check : catalog::TypeCheck::none;
}

std::vector<catalog::Grant> MemoryCatalog::get_grants(const Table& table) {
  return entry(table.name).grants;
}

void MemoryCatalog::add_grants(const Table& table, std::span<const catalog::Grant> grants) {
  // Like Glue, the one catalog that can't rename.
  if (!options_.capabilities.renames) {
    MetaSyncOperations::add_grants(table, grants);
  }
  std::vector<catalog::Grant>& held = entry(table.name).grants;
  held.append_range(catalog::missing_grants(held, grants));
}

std::optional<Table> MemoryCatalog::get_table(const TableName& name) {
  const auto found = entries_.find(lowered(name));
  return found == entries_.end() ? std::nullopt : std::optional(found->second.table);
}

Table MemoryCatalog::admit(const Table& table) const {
  Table kept = table;
  kept.name = lowered(table.name);
  check_name(kept.name.table);
  if (!databases_.contains(kept.name.database)) {
    throw CatalogRefusal("There is no database named " + kept.name.database + ".");
  }
  admit_columns(kept.columns);
  admit_columns(kept.partition_keys);
  if (kept.type == "EXTERNAL_TABLE" || kept.type == "MANAGED_TABLE") {
    kept.type = parameter(kept, "EXTERNAL") == "TRUE" ? "EXTERNAL_TABLE" : "MANAGED_TABLE";
  }
  kept.parameters.try_emplace("transient_lastDdlTime", "1700000000");
  return kept;
}

void MemoryCatalog::create_table(const Table& table) {
  catalog::check_table(table, options_.capabilities.limits);
  Table kept = admit(table);
  if (!kept.location.empty()) {
    kept.location = Location(kept.location).qualified();
  }
  if (!entries_.try_emplace(kept.name, Entry{.table = kept}).second) {
    throw CatalogConflict("Table " + kept.name.text() + " already exists.");
  }
}

void MemoryCatalog::check_change(const Table& stored, const Table& wanted) {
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
  const auto names =
      catalog::incompatible_by_position(stored.columns, wanted.columns, type_check(stored));
  if (!names.empty()) {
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
  catalog::check_alteration(before, after, options_.capabilities.limits);
  Table kept = admit(after);
  check_change(stored.table, kept);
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
    if (const auto found = stored.find(catalog::stored_values(wanted)); found != stored.end()) {
      const StoredPartition& partition = found->second;
      partitions.push_back(
          {.values = found->first,
           .path = catalog::partition_path(table, partition.location),
           .stale = catalog::is_stale(table, partition.columns, partition.formats)});
    }
  }
  std::ranges::reverse(partitions);
  return partitions;
}

void MemoryCatalog::add_partitions(const Table& table, std::span<const Partition> partitions) {
  Entry& stored = entry(table.name);
  catalog::check_partitions(stored.table, partitions, options_.capabilities.limits);
  for (const Partition& partition : partitions) {
    stored.partitions.try_emplace(
        catalog::stored_values(partition.values),
        StoredPartition{.location = catalog::partition_location(table, partition.path),
                        .columns = table.columns,
                        .formats = table.formats,
                        .serde_parameters = table.serde_parameters});
  }
}

void MemoryCatalog::update_partitions(const Table& table, std::span<const Partition> partitions) {
  Entry& stored = entry(table.name);
  catalog::check_partitions(stored.table, partitions, options_.capabilities.limits);
  for (const Partition& partition : partitions) {
    const auto found = stored.partitions.find(catalog::stored_values(partition.values));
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

void MemoryCatalog::touch_partitions(const Table& table, std::span<const Partition> partitions) {
  Entry& stored = entry(table.name);
  for (const Partition& partition : partitions) {
    if (const auto found = stored.partitions.find(catalog::stored_values(partition.values));
        found != stored.partitions.end()) {
      found->second.parameters[std::string(catalog::kDdlTimeKey)] = std::to_string(seconds_now());
    }
  }
}

void MemoryCatalog::remove_partitions(const Table& table, std::span<const Partition> partitions) {
  Entry& stored = entry(table.name);
  for (const Partition& partition : partitions) {
    stored.partitions.erase(catalog::stored_values(partition.values));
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
