#include "service/entry_check.h"

#include <algorithm>
#include <map>

#include <spdlog/spdlog.h>

#include "metasync/catalog/back_end.h"
#include "metasync/errors.h"

namespace metasync::service {
namespace {

using Database = std::pair<CircuitBreaker::Endpoint, std::string>;

struct Expected {
  std::string name;
  bool exists = false;
  TrackedTable* table = nullptr;
};
using Entries = std::vector<Expected>;

void check(WorkerContext& context, const Database& database, const Entries& expected) {
  std::vector<std::string> names;
  context.pool.use(database.first, [&](catalog::MetaSyncOperations& connection) {
    names = TimedCatalog(connection, context.metrics).list_tables(database.second);
  });
  std::ranges::sort(names);
  for (const auto& [name, exists, tracked] : expected) {
    if (std::ranges::binary_search(names, name) != exists) {
      context.ask(*tracked, Trigger::catalog, [](Requests& asked) { asked.sync = true; });
    }
  }
}

}  // namespace

void check_entries(WorkerContext& context, const TableRegistry& registry) {
  const std::shared_ptr<const TableRegistry::Tables> tables = registry.own_tables();
  std::map<Database, Entries> expected;
  for (const std::shared_ptr<TrackedTable>& tracked : *tables) {
    tracked->with([&](const TableStatus& status) {
      const Health health = status.health();
      if (health != Health::current && health != Health::drift && health != Health::dropped) {
        return;
      }
      const bool exists = status.absent.empty();
      for (const catalog::TableName& name : exists ? status.entries : status.absent) {
        expected[{status.resolved->job.endpoint, name.database}].emplace_back(name.table, exists,
                                                                              tracked.get());
      }
    });
  }
  for (const auto& [database, entries] : expected) {
    const catalog::Endpoint& endpoint = *database.first;
    try {
      if (!catalog::back_end_of(endpoint).capabilities.publisher &&
          !context.breaker.is_down(endpoint)) {
        check(context, database, entries);
      }
    } catch (const CatalogUnavailable& error) {
      context.breaker.report(endpoint, error.what());
    } catch (const CatalogError& error) {
      spdlog::debug("Dropped entries go unnoticed: {}", error.what());
    }
  }
}

}  // namespace metasync::service
