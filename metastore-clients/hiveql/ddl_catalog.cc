#include "hiveql/ddl_catalog.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "core/metastore.h"
#include "hiveql/clauses.h"
#include "hiveql/grants.h"
#include "hiveql/partition_statements.h"
#include "hiveql/table_statements.h"
#include "metasync/catalog/checks.h"
#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"
#include "transport/rejection.h"

namespace metasync::catalog::hiveql {
namespace {

/// Rethrows the error that is being handled, as OutcomeUnknown if some statements had run.
[[noreturn]] void rethrow_after(std::size_t done, const Statements& statements,
                                const CatalogError& error) {
  if (done == 0) {
    std::rethrow_exception(std::current_exception());
  }
  throw OutcomeUnknown(std::format("{} The first {} of {} statements had run.", error.what(), done,
                                   statements.size()));
}

void check_entry(const Table* before, const Table& after) {
  std::ignore =
      before == nullptr ? create_table(after) : alter_table(*before, after, /*cascade=*/false);
}

std::vector<PartitionValues> values_of(std::span<const Partition> partitions) {
  const auto stored = [](const Partition& partition) { return stored_values(partition.values); };
  return partitions | std::views::transform(stored) | std::ranges::to<std::vector>();
}

}  // namespace

Capabilities DdlCatalog::capabilities() const {
  return {.cascades = true,
          .atomic_alters = false,
          .check_entry = check_entry,
          .check_new_partitions =
              [](const Table& table, std::span<const Partition> partitions) {
                std::ignore = hiveql::add_partitions(table, partitions);
              },
          .check_drop = check_drop_keeps_data};
}

void DdlCatalog::create_database(const std::string& database) {
  check_database(database, {});
  run(std::format("create the database {:?}", database), hiveql::create_database(database));
}

void DdlCatalog::set_database_parameter(const std::string& database, const std::string& key,
                                        const std::string& value) {
  check_database_parameter(database, key, value);
  const auto lock = lock_database(database);
  if (!database_exists(database)) {
    throw CatalogConflict(std::format("Can't alter the database {:?}: it has gone.", database));
  }
  if (Properties parameters = get_database_parameters(database);
      put_parameter(parameters, key, value)) {
    run(std::format("alter the database {:?}", database),
        hiveql::set_database_parameter(database, key, value));
  }
}

TypeCheck DdlCatalog::type_check(const Table& table) {
  return after_lifting(server_check(), table);
}

void DdlCatalog::add_grants(const Table& table, std::span<const Grant> grants) {
  if (grants.empty()) {
    return;
  }
  Statements statements;
  for (const Grant& grant : missing_grants(get_grants(table), grants)) {
    statements.push_back(grant_statement(table.name, grant));
  }
  run_granting([&] { run_batch(task_on("grant privileges on", table.name), statements); });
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
  Statements statements = hiveql::alter_table(before, after, cascade);
  if (fails_check(before, after) && server_check() == TypeCheck::by_position_of_scalars) {
    statements.front().settings.push_back(is_read_by_name(before) ? kTypesUnchecked
                                                                  : kTypesChecked);
  }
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
  run_batch(task_on("add partitions to", table.name), hiveql::add_partitions(table, partitions));
}

void DdlCatalog::update_partitions(const Table& table, std::span<const Partition> partitions) {
  check_partitions(table, partitions, {});
  const std::vector<PartitionValues> values = values_of(partitions);
  Statements statements;
  std::vector<Partition> replaced;  // Only ADD takes a location that is no URI.
  for (const Partition& current : get_partitions(table, values)) {
    const auto index = std::ranges::find(values, current.values) - values.begin();
    if (std::cmp_equal(index, values.size())) {
      continue;
    }
    const Partition& wanted = partitions.begin()[index];
    if (const std::string location = partition_location(table, wanted.path);
        partition_path(table, location) != current.path && !is_uri(location)) {
      replaced.push_back(wanted);
    } else {
      statements.append_range(update_partition(table, current, wanted.path));
    }
  }
  // The adds are made up before the drops, as they may be refused.
  statements.insert_range(statements.begin(), hiveql::add_partitions(table, replaced));
  remove_partitions(table, replaced);
  run_batch(task_on("update partitions of", table.name), statements);
}

// TOUCH has no IF EXISTS.
void DdlCatalog::touch_partitions(const Table& table, std::span<const Partition> partitions) {
  run_batch(task_on("touch partitions of", table.name),
            hiveql::touch_partitions(table, get_partitions(table, values_of(partitions))));
}

void DdlCatalog::remove_partitions(const Table& table, std::span<const Partition> partitions) {
  if (partitions.empty()) {
    return;
  }
  // Someone may have made it a managed table since `table` was read.
  check_drop_keeps_data(require_table(table.name), "its partitions");
  run_batch(task_on("drop partitions of", table.name),
            hiveql::drop_partitions(table, partitions,
                                    {.list = [&] { return list_partitions(table); },
                                     .may_be_hive2 = [&] { return may_be_hive2(); }}));
}

void DdlCatalog::run_batch(std::string_view task, const Statements& statements) {
  for (std::size_t done = 0; done < statements.size(); ++done) {
    try {
      run(task, statements[done]);
    } catch (const CatalogRefusal&) {
      throw;
    } catch (const CatalogError& error) {
      rethrow_after(done, statements, error);
    }
  }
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
      rethrow_after(done, statements, error);
    }
  }
}

}  // namespace metasync::catalog::hiveql
