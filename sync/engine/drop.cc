#include "metasync/engine/drop.h"

#include <algorithm>
#include <format>

#include "engine/absence.h"
#include "engine/sync_state.h"
#include "metasync/catalog/entry.h"
#include "metasync/engine/entry_index.h"
#include "metasync/engine/names.h"
#include "metasync/errors.h"

namespace metasync::engine {
namespace {

/// Every name that a view of this table can have, whatever its type and settings.
std::vector<catalog::TableName> possible_names(const catalog::TableName& base) {
  std::vector<catalog::TableName> names;
  for (const std::string_view suffix : source::kViewSuffixes) {
    names.push_back({base.database, base.table + std::string(suffix)});
  }
  names.push_back(base);
  return names;
}

std::vector<catalog::Table> existing_entries(const catalog::TableName& base,
                                             catalog::MetaSyncOperations& catalog) {
  std::vector<catalog::Table> entries;
  for (const catalog::TableName& name :
       catalog.capabilities().views ? possible_names(base) : std::vector{base}) {
    for (const catalog::TableName& replacement : staging_names(name)) {
      if (auto staged = catalog.get_table(replacement);
          staged && SyncState::of(*staged).recreating) {
        entries.push_back(*std::move(staged));
      }
    }
    if (auto entry = catalog.get_table(name)) {
      entries.push_back(*std::move(entry));
    }
  }
  return entries;
}

/// Where the table is: as given, else where the entry with its plain name, or any other, points.
Location table_location(const TableSettings& settings, const std::vector<catalog::Table>& entries) {
  return settings.base_path.empty() ? Location(catalog::folder_of(entries.back()))
                                    : catalog_location(settings);
}

bool has_database(const TableSettings& settings) {
  return !settings.database.empty() && !settings.search.database_is_template;
}

/// Those that point at the table, in any database that the settings allow.
std::vector<catalog::Table> entries_by_location(const TableSettings& settings,
                                                const catalog::TableName& base,
                                                const source::Source* table,
                                                catalog::MetaSyncOperations& catalog) {
  std::vector<catalog::Table> entries = entries_at(settings, catalog, table);
  std::erase_if(entries, [&](const catalog::Table& entry) {
    const auto is_its_name = [&](const catalog::TableName& name) {
      return name.table == entry.name.table ||
             std::ranges::contains(staging_names(name), entry.name.table,
                                   &catalog::TableName::table);
    };
    return is_named(settings) && std::ranges::none_of(possible_names(base), is_its_name);
  });
  // As when they go by name, the plain name comes after its views.
  std::ranges::stable_partition(entries, [](const catalog::Table& entry) {
    return std::ranges::any_of(source::kViewSuffixes,
                               [&](auto suffix) { return entry.name.table.ends_with(suffix); });
  });
  return entries;
}

std::vector<catalog::Table> entries_by_name(const TableSettings& settings,
                                            const catalog::TableName& base,
                                            const source::Source* table,
                                            catalog::MetaSyncOperations& catalog) {
  const std::vector<catalog::Table> candidates = existing_entries(base, catalog);
  std::vector<catalog::Table> entries;
  for (const catalog::Table& entry : candidates) {
    const Location location = table_location(settings, candidates);
    if (is_lake_entry(entry, table) && is_at(entry, location)) {
      entries.push_back(entry);
    } else if (entry.name == base) {
      // With a suffix it is just another table, whose name happens to end in _ro or _rt.
      throw CatalogRefusal(std::format(
          "{:?} is not the entry of a table at {:?}, so nothing is dropped. Check --table, "
          "--database and --base-path.",
          base.text(), location.text()));
    }
  }
  return entries;
}

/// With only a name to go by, an entry elsewhere may be the one that is meant, or another table's.
void refuse_namesakes(const catalog::TableName& base, catalog::MetaSyncOperations& catalog) {
  if (!catalog.capabilities().views) {
    return;  // It can't list its databases.
  }
  for (const std::string& database : catalog.list_databases()) {
    const catalog::TableName other{database, base.table};
    if (std::ranges::any_of(existing_entries(other, catalog),
                            [](const auto& entry) { return is_lake_entry(entry); })) {
      throw ConfigError(std::format("There is no {:?}, but there is {:?}. Give --database.",
                                    base.text(), other.text()));
    }
  }
}

}  // namespace

DropPlan plan_drop(const TableSettings& settings, catalog::MetaSyncOperations& catalog,
                   const Environment& environment) {
  DropPlan plan;
  std::optional<catalog::TableName> own;
  std::string lake_error;
  std::shared_ptr<const source::Source> table;
  try {
    table = open_table(settings, environment);
    own = table->name();
    plan.last_commit = table->snapshot()->last_commit_key();
    plan.has_lake = true;
  } catch (const Error& error) {
    if (settings.base_path.empty() && settings.table.empty()) {
      throw;
    }
    lake_error = error.what();
  }
  const catalog::TableName base =
      base_name(settings, own.value_or(catalog::TableName()), catalog.capabilities());
  plan.default_name = base;
  const bool is_guess = !own && !(is_named(settings) && has_database(settings));
  std::vector<catalog::Table> entries;
  if (!settings.base_path.empty() && (is_guess || !is_named(settings))) {
    entries = entries_by_location(settings, base, table.get(), catalog);
  }
  if (entries.empty() && !base.table.empty()) {
    entries = entries_by_name(settings, base, table.get(), catalog);
  }
  if (entries.empty() && is_guess) {
    if (!settings.base_path.empty()) {
      throw LakeError(std::format(
          "{} No entry was found at that location either, so nothing is dropped. To drop by name, "
          "give --database and --table.",
          lake_error));
    }
    refuse_namesakes(base, catalog);
  }
  // A half-built replacement goes first, or the next sync would take it for the entry.
  std::ranges::stable_partition(
      entries, [](const catalog::Table& entry) { return SyncState::of(entry).recreating; });
  for (const catalog::Table& entry : entries) {
    plan.entries.push_back(entry.name);
  }
  return plan;
}

std::string apply_drop(const DropPlan& plan, const TableSettings& settings,
                       catalog::MetaSyncOperations& catalog) {
  std::string unrecorded;
  try {
    // First, or a service could see the entries gone and make them again.
    if (plan.has_lake && !plan.entries.empty()) {
      std::vector<catalog::TableName> names = plan.entries;
      names.push_back(plan.default_name);  // A later sync finds no entry, and so asks by this name.
      record_drop(settings, names, plan.last_commit, catalog);
    }
  } catch (const CatalogUnavailable&) {
    throw;
  } catch (const CatalogError& error) {
    unrecorded = error.what();  // One may own a table, and not its database.
  }
  for (const catalog::TableName& name : plan.entries) {
    catalog.drop_table(name);
  }
  return unrecorded;
}

std::vector<catalog::TableName> drop_entries(const TableSettings& settings,
                                             catalog::MetaSyncOperations& catalog,
                                             const Environment& environment) {
  DropPlan plan = plan_drop(settings, catalog, environment);
  std::ignore = apply_drop(plan, settings, catalog);
  return std::move(plan.entries);
}

}  // namespace metasync::engine
