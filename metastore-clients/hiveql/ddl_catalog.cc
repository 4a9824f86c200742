#include "hiveql/ddl_catalog.h"

#include <algorithm>
#include <format>
#include <utility>

#include "hiveql/partition_statements.h"
#include "hiveql/table_statements.h"
#include "hms/rejection.h"
#include "metasync/catalog/checks.h"
#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"

namespace metasync::catalog::hiveql {

using hms::task_on;

Capabilities DdlCatalog::capabilities() const { return {.cascades = true, .atomic_alters = false}; }

void DdlCatalog::create_database(const std::string& database) {
  check_database(database, {});
  run(std::format("create the database {:?}", database), hiveql::create_database(database));
}

void DdlCatalog::create_table(const Table& table) {
  check_table(table, {});
  run_all(task_on("create", table.name), hiveql::create_table(table));
}

// HiveQL has no conditional write, so the condition is checked as late as can be: before the first
// statement, and again before the last, which carries the sync state.
void DdlCatalog::alter_table(const Table& before, const Table& after, const AlterOptions& options) {
  check_alteration(before, after, {});
  const bool cascade = options.cascade && !list_partitions(before).empty();
  const Statements statements = hiveql::alter_table(before, after, cascade);
  const bool sets_state = after.parameters != before.parameters;
  run_all(task_on("alter", before.name), statements, [&](const Statement& next) {
    if (options.unless_changed.empty()) {
      return;
    }
    if (&next == &statements.front()) {
      check_unchanged(before, require_table(before.name), options.unless_changed);
    } else if (&next == &statements.back() && sets_state) {
      check_unchanged(before, require_table(after.name), options.unless_changed);
    }
  });
}

void DdlCatalog::drop_table(const TableName& name) {
  if (const std::optional<Table> table = get_table(name)) {
    run(task_on("drop", name), hiveql::drop_table(*table));
  }
}

void DdlCatalog::add_partitions(const Table& table, std::span<const Partition> partitions) {
  check_partitions(table, partitions, {});
  run_all(task_on("add partitions to", table.name), hiveql::add_partitions(table, partitions));
}

void DdlCatalog::update_partitions(const Table& table, std::span<const Partition> partitions) {
  check_partitions(table, partitions, {});
  std::vector<PartitionValues> values;
  for (const Partition& partition : partitions) {
    values.push_back(stored_values(partition.values));
  }
  Statements statements;
  for (const Partition& current : get_partitions(table, values)) {
    const auto index = std::ranges::find(values, current.values) - values.begin();
    if (std::cmp_less(index, values.size())) {
      statements.append_range(update_partition(table, current, partitions.begin()[index].path));
    }
  }
  run_all(task_on("update partitions of", table.name), statements);
}

void DdlCatalog::remove_partitions(const Table& table, std::span<const Partition> partitions) {
  if (partitions.empty()) {
    return;
  }
  // Someone may have made it a managed table since `table` was read.
  check_drop_keeps_data(require_table(table.name), "its partitions");
  run_all(task_on("drop partitions of", table.name),
          hiveql::drop_partitions(table, partitions, [&] { return list_partitions(table); }));
}

void DdlCatalog::run_all(std::string_view task, const Statements& statements,
                         const std::function<void(const Statement&)>& before_each) {
  for (std::size_t done = 0; done < statements.size(); ++done) {
    try {
      if (before_each) {
        before_each(statements[done]);
      }
      run(task, statements[done]);
    } catch (const CatalogError& error) {
      if (done == 0) {
        throw;
      }
      throw OutcomeUnknown(std::format("{} The first {} of {} statements had run.", error.what(),
                                       done, statements.size()));
    }
  }
}

}  // namespace metasync::catalog::hiveql
