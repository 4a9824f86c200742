#include "metasync/catalog/operations.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <ranges>

#include <spdlog/spdlog.h>

#include "metasync/catalog/entry.h"
#include "metasync/catalog/hive_type.h"
#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::catalog {
namespace {

/// Applies `change` to a copy of the table, and writes the result if it differs.
bool edit(MetaSyncOperations& catalog, const TableName& name,
          const std::function<void(Table&)>& change) {
  const Table before = catalog.require_table(name);
  Table after = before;
  change(after);
  if (after.columns == before.columns && after.partition_keys == before.partition_keys &&
      after.parameters == before.parameters && after.serde_parameters == before.serde_parameters) {
    return false;
  }
  catalog.alter_table(before, after, {});
  return true;
}

void merge(Properties& into, const Properties& properties) {
  for (const auto& [key, value] : properties) {
    into[key] = value;
  }
}

std::optional<std::string> parameter(const Table& table, std::string_view key) {
  return table.parameters.contains(key) ? std::optional(table.parameter(key)) : std::nullopt;
}

using PartitionWrite = void (MetaSyncOperations::*)(const Table&, std::span<const Partition>);

/// The primitives take distinct partitions, so the first of any with equal values stands for all.
void write_in_batches(MetaSyncOperations& catalog, const TableName& name, PartitionWrite write,
                      std::span<const Partition> partitions) {
  const Table table = catalog.require_table(name);
  std::vector<Partition> distinct(partitions.begin(), partitions.end());
  std::ranges::stable_sort(distinct, {}, &Partition::values);
  distinct.erase(std::ranges::unique(distinct, {}, &Partition::values).begin(), distinct.end());
  for (const auto batch : distinct | std::views::chunk(kDefaultBatchSize)) {
    (catalog.*write)(table, batch);
  }
}

[[noreturn]] void refuse_partitions(const Table& table) {
  throw CatalogRefusal(
      std::format("{}: this catalog holds no partitions. Use a metastore or Glue for them.",
                  table.name.text()));
}

/// Removes the partitions that are outside `range`.
void narrow(std::vector<PartitionValues>& partitions, const Table& table, const KeyRange& range) {
  const auto key = std::ranges::find(table.partition_keys, text::lower(range.key), &Column::name);
  if (key == table.partition_keys.end()) {
    throw CatalogRefusal(
        std::format("{}: {:?} is not a partition key.", table.name.text(), range.key));
  }
  const auto index = static_cast<std::size_t>(key - table.partition_keys.begin());
  const bool integer =
      std::ranges::any_of(std::initializer_list{"tinyint", "smallint", "int", "bigint"},
                          [&](const char* type) { return same_type(key->type, type); });
  const auto least = text::to_integer(range.least);
  const auto greatest = text::to_integer(range.greatest);
  if (integer && (!least || !greatest)) {
    throw CatalogRefusal(
        std::format("{}: the key {:?} is an integer, but the range is {:?} to {:?}.",
                    table.name.text(), range.key, range.least, range.greatest));
  }
  std::erase_if(partitions, [&](const PartitionValues& values) {
    const std::string& value = values.at(index);
    if (!integer) {
      return value < range.least || value > range.greatest;
    }
    const auto number = text::to_integer(value);
    return !number || number < least || number > greatest;
  });
}

}  // namespace

void MetaSyncOperations::transact(const TableName& /*name*/, const std::function<void()>& work) {
  work();
}

Table MetaSyncOperations::require_table(const TableName& name) {
  std::optional<Table> table = get_table(name);
  if (!table) {
    throw CatalogConflict(std::format("The catalog has no table {:?}.", name.text()));
  }
  return std::move(*table);
}

std::vector<Partition> MetaSyncOperations::get_partitions_in_batches(
    const Table& table, std::span<const PartitionValues> values, std::size_t batch_size) {
  std::vector<Partition> found;
  for (const auto batch : values | std::views::chunk(std::max<std::size_t>(batch_size, 1))) {
    std::ranges::move(get_partitions(table, batch), std::back_inserter(found));
  }
  std::ranges::sort(found, {}, &Partition::values);
  return found;
}

std::vector<Partition> MetaSyncOperations::get_stale_partitions(const Table& table,
                                                                std::size_t batch_size) {
  std::vector<Partition> all = get_partitions_in_batches(table, list_partitions(table), batch_size);
  std::erase_if(all, [](const Partition& partition) { return !partition.stale; });
  return all;
}

std::vector<PartitionValues> MetaSyncOperations::list_partitions(const Table& table) {
  refuse_partitions(table);
}
std::vector<Partition> MetaSyncOperations::get_partitions(const Table& table,
                                                          std::span<const PartitionValues>) {
  refuse_partitions(table);
}
void MetaSyncOperations::add_partitions(const Table& table, std::span<const Partition>) {
  refuse_partitions(table);
}
void MetaSyncOperations::update_partitions(const Table& table, std::span<const Partition>) {
  refuse_partitions(table);
}
void MetaSyncOperations::remove_partitions(const Table& table, std::span<const Partition>) {
  refuse_partitions(table);
}

void MetaSyncOperations::touch_partitions(const Table& /*table*/, std::span<const Partition>) {
  throw CatalogRefusal("This catalog can't touch partitions. Turn off --touch-partitions.");
}

std::vector<std::string> MetaSyncOperations::list_databases() {
  throw CatalogRefusal("This catalog can't list its databases. Read a metastore or Glue instead.");
}

std::vector<std::string> MetaSyncOperations::list_tables(const std::string& /*database*/) {
  throw CatalogRefusal("This catalog can't list its tables. Read a metastore or Glue instead.");
}

std::vector<TableLocation> MetaSyncOperations::list_locations(const std::string& database) {
  std::vector<TableLocation> locations;
  for (std::string& name : list_tables(database)) {
    try {
      std::optional<Table> table = get_table({database, std::move(name)});
      if (table && !folder_of(*table).empty()) {
        locations.push_back({table->name, folder_of(*table)});
      }
    } catch (const CatalogUnavailable&) {
      throw;
    } catch (const CatalogError& error) {
      spdlog::debug("{} So it is left out of the list.", error.what());
    }
  }
  return locations;
}

TypeCheck MetaSyncOperations::type_check(const Table& /*table*/) { return TypeCheck::none; }

Properties MetaSyncOperations::get_database_parameters(const std::string& /*database*/) {
  return {};
}

void MetaSyncOperations::set_database_parameter(const std::string& database,
                                                const std::string& /*key*/,
                                                const std::string& /*value*/) {
  throw CatalogRefusal(std::format("This catalog keeps no parameters for {:?}.", database));
}

std::vector<Grant> MetaSyncOperations::get_grants(const Table& /*table*/) { return {}; }

void MetaSyncOperations::add_grants(const Table& table, std::span<const Grant> grants) {
  if (!grants.empty()) {
    throw CatalogRefusal(std::format("This catalog keeps no grants on {:?}.", table.name.text()));
  }
}

bool MetaSyncOperations::allows_hyphens() { return false; }

std::int64_t MetaSyncOperations::last_notification_id() { return 0; }

std::vector<Notification> MetaSyncOperations::get_notifications(std::int64_t /*after*/,
                                                                int /*most*/) {
  return {};
}

Description MetaSyncOperations::describe() {
  Description description{.server = "The catalog"};
  if (!database_exists("default")) {
    description.cautions.emplace_back("It has no database named \"default\".");
  }
  return description;
}

bool MetaSyncOperations::table_exists(const TableName& name) { return get_table(name).has_value(); }

bool MetaSyncOperations::update_table_properties(const TableName& name,
                                                 const Properties& properties) {
  return edit(*this, name, [&](Table& table) { merge(table.parameters, properties); });
}

bool MetaSyncOperations::update_serde_properties(const TableName& name,
                                                 const Properties& properties) {
  return edit(*this, name, [&](Table& table) { merge(table.serde_parameters, properties); });
}

Properties MetaSyncOperations::get_metastore_schema(const TableName& name) {
  Properties types;
  for (const Column& column : get_metastore_field_schemas(name)) {
    types[column.name] = column.type;
  }
  return types;
}

std::vector<Column> MetaSyncOperations::get_metastore_field_schemas(const TableName& name) {
  Table table = require_table(name);
  std::ranges::move(table.partition_keys, std::back_inserter(table.columns));
  return std::move(table.columns);
}

bool MetaSyncOperations::update_table_schema(const TableName& name, std::vector<Column> columns) {
  const Table before = require_table(name);
  for (Column& column : columns) {
    column.name = text::lower(column.name);
    const auto old = std::ranges::find(before.columns, column.name, &Column::name);
    if (old != before.columns.end() && column.comment.empty()) {
      column.comment = old->comment;
    }
  }
  if (columns == before.columns) {
    return false;
  }
  Table after = before;
  after.columns = std::move(columns);
  const bool outdated = capabilities().partitions && !before.partition_keys.empty() &&
                        is_stale(after, before.columns, before.formats);
  const bool cascade = outdated && capabilities().cascades;
  alter_table(before, after, {.cascade = cascade});
  if (outdated && !cascade) {
    const Table table = require_table(name);
    for (const auto batch : list_partitions(table) | std::views::chunk(kDefaultBatchSize)) {
      std::vector<Partition> stale = get_partitions(table, batch);
      if (std::erase_if(stale, std::not_fn(&Partition::stale)); !stale.empty()) {
        update_partitions(table, stale);
      }
    }
  }
  return true;
}

bool MetaSyncOperations::update_table_comments(const TableName& name, const Properties& comments) {
  return edit(*this, name, [&](Table& table) {
    for (const auto& [column, comment] : comments) {
      for (std::vector<Column>* list : {&table.columns, &table.partition_keys}) {
        const auto found = std::ranges::find(*list, text::lower(column), &Column::name);
        if (found != list->end()) {
          found->comment = comment;
        }
      }
    }
  });
}

void MetaSyncOperations::add_partitions_to_table(const TableName& name,
                                                 std::span<const Partition> partitions) {
  write_in_batches(*this, name, &MetaSyncOperations::add_partitions, partitions);
}

void MetaSyncOperations::update_partitions_to_table(const TableName& name,
                                                    std::span<const Partition> partitions) {
  write_in_batches(*this, name, &MetaSyncOperations::update_partitions, partitions);
}

void MetaSyncOperations::drop_partitions(const TableName& name,
                                         std::span<const Partition> partitions) {
  write_in_batches(*this, name, &MetaSyncOperations::remove_partitions, partitions);
}

std::vector<Partition> MetaSyncOperations::get_all_partitions(const TableName& name) {
  return get_partitions_by_filter(name, {});
}

// Names are cheap to list, and a metastore refuses its own filters on an integer key once it holds
// a value that is no number. So the filter is applied here.
std::vector<Partition> MetaSyncOperations::get_partitions_by_filter(
    const TableName& name, std::span<const KeyRange> filter) {
  const Table table = require_table(name);
  std::vector<PartitionValues> values = list_partitions(table);
  for (const KeyRange& range : filter) {
    narrow(values, table, range);
  }
  return get_partitions_in_batches(table, values, kDefaultBatchSize);
}

std::optional<std::string> MetaSyncOperations::get_last_commit_time_synced(const TableName& name) {
  return parameter(require_table(name), kLastCommitKey);
}

std::optional<std::string> MetaSyncOperations::get_last_commit_completion_time_synced(
    const TableName& name) {
  return parameter(require_table(name), kLastCompletionKey);
}

bool MetaSyncOperations::update_last_commit_time_synced(const TableName& name,
                                                        const std::string& commit,
                                                        const std::string& completion) {
  return update_table_properties(
      name, {{std::string(kLastCommitKey), commit}, {std::string(kLastCompletionKey), completion}});
}

std::optional<std::string> MetaSyncOperations::get_last_replicated_time(const TableName& name) {
  return parameter(require_table(name), kLastReplicatedKey);
}

bool MetaSyncOperations::update_last_replicated_time_stamp(const TableName& name,
                                                           const std::string& time) {
  return update_table_properties(name, {{std::string(kLastReplicatedKey), time}});
}

bool MetaSyncOperations::delete_last_replicated_time_stamp(const TableName& name) {
  return edit(*this, name,
              [](Table& table) { table.parameters.erase(std::string(kLastReplicatedKey)); });
}

}  // namespace metasync::catalog
