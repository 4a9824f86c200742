#include "metasync/runner/catalog_search.h"

#include <algorithm>
#include <format>
#include <mutex>
#include <ranges>
#include <set>

#include <fnmatch.h>

#include "metasync/catalog/back_end.h"
#include "metasync/catalog/entry.h"
#include "metasync/engine/entry_status.h"
#include "metasync/engine/names.h"
#include "metasync/engine/sync.h"
#include "metasync/errors.h"
#include "metasync/parallel.h"
#include "metasync/text.h"

namespace metasync::runner {
namespace {

using catalog::TableName;
using Patterns = std::vector<std::string>;

/// Of the entries that were read before, each search reads this many again, in turn. An entry may
/// be pointed elsewhere, or be replaced under its name.
constexpr std::size_t kReadAgain = 200;

bool glob_matches(std::string_view pattern, const std::string& name) {
  return fnmatch(text::lower(text::trim(pattern)).c_str(), name.c_str(), 0) == 0;
}

/// A pattern with no dot is for the database.
bool matches_entry(std::string_view pattern, const TableName& name) {
  return glob_matches(pattern, pattern.contains('.') ? name.text() : name.database);
}

/// The one database that the job names, or "". A template is for the tables under a root.
std::string database_of(const config::Job& job) {
  return job.table.database.contains('{') ? "" : text::lower(job.table.database);
}

std::string_view database_part(std::string_view pattern) {
  return text::split(pattern, '.').front();
}

/// As under a root, a plain name in --include or --exclude is one at any level.
bool matches_at_any_level(std::string_view pattern, const TableName& name) {
  return matches_entry(pattern, name) || glob_matches(pattern, name.table);
}

bool may_hold_wanted(const config::Job& job, const std::string& database) {
  const config::Discovery& discovery = job.discovery;
  const auto is_for_it = [&](const std::string& pattern) {
    return glob_matches(database_part(pattern), database);
  };
  const auto may_include = [&](const std::string& pattern) {
    return !pattern.contains('.') || is_for_it(pattern);
  };
  const auto excludes = [&](const std::string& pattern) { return glob_matches(pattern, database); };
  return (discovery.entry_patterns.empty() ||
          std::ranges::any_of(discovery.entry_patterns, is_for_it)) &&
         (discovery.include.empty() || std::ranges::any_of(discovery.include, may_include)) &&
         std::ranges::none_of(discovery.exclude, excludes);
}

bool is_wanted(const config::Job& job, const TableName& name) {
  const auto is_in = [&](const Patterns& patterns, auto matches) {
    return std::ranges::any_of(patterns, [&](const auto& one) { return matches(one, name); });
  };
  const config::Discovery& discovery = job.discovery;
  const std::string only = database_of(job);
  return (only.empty() || only == name.database) &&
         (discovery.entry_patterns.empty() || is_in(discovery.entry_patterns, matches_entry)) &&
         (discovery.include.empty() || is_in(discovery.include, matches_at_any_level)) &&
         !is_in(discovery.exclude, matches_at_any_level);
}

/// A database that is named outright and does not exist is added to `errors`, as it may be a slip.
std::vector<std::string> wanted_databases(const config::Job& job,
                                          catalog::MetaSyncOperations& catalog,
                                          std::vector<std::string>& errors) {
  std::vector<std::string> databases;
  std::set<std::string> named;
  if (const std::string only = database_of(job); !only.empty()) {
    named.insert(only);
    databases.assign(catalog.database_exists(only) ? 1 : 0, only);
  } else {
    databases = catalog.list_databases();
    for (const std::string& pattern : job.discovery.entry_patterns) {
      named.insert(text::lower(database_part(pattern)));
    }
  }
  for (const std::string& name : named) {
    if (name.find_first_of("*?[") == std::string::npos && !std::ranges::contains(databases, name)) {
      errors.push_back(std::format("{} has no database {:?}. Correct the name, or remove it.",
                                   catalog::label_of(*job.endpoint), name));
    }
  }
  std::erase_if(databases, [&](const std::string& name) { return !may_hold_wanted(job, name); });
  return databases;
}

void add_entry(const TableName& name, const Location& location, source::TableFormat format,
               std::multimap<std::string, CatalogSearch::Table>& tables) {
  for (auto [at, end] = tables.equal_range(location.path()); at != end; ++at) {
    if (at->second.location.same_as(location)) {
      // A folder that has entries of both formats is synced in the one that comes first.
      if (at->second.formats.front() == format) {
        at->second.entries.push_back(name);
      }
      return;
    }
  }
  tables.emplace(location.path(), CatalogSearch::Table{location, {name}, {format}});
}

}  // namespace

void CatalogSearch::list_names(const config::Job& job, Entries& entries, Result& result) {
  std::set<TableName> names;
  std::set<std::string> unlisted;
  pool_->use(job.endpoint, [&](catalog::MetaSyncOperations& catalog) {
    for (const std::string& database : wanted_databases(job, catalog, result.errors)) {
      try {
        for (std::string& table : catalog.list_tables(database)) {
          names.insert({database, std::move(table)});
        }
      } catch (const CatalogUnavailable&) {
        throw;
      } catch (const CatalogError& error) {
        unlisted.insert(database);
        result.errors.push_back(std::format("{} Allow it, or exclude the database.", error.what()));
      }
    }
  });
  std::erase_if(entries, [&](const auto& pair) {
    const TableName& name = pair.first;
    return !names.contains(name) && !unlisted.contains(name.database) && is_wanted(job, name);
  });
  for (const TableName& name : names) {
    if (is_wanted(job, name) && !engine::is_staging_name(name)) {
      entries.try_emplace(name);
    }
  }
}

void CatalogSearch::read_entries(const config::Job& job, const IsReadable& is_readable,
                                 Entries& entries, Result& result) {
  std::vector<Entries::value_type*> due;
  std::vector<Entries::value_type*> others;
  for (Entries::value_type& pair : entries) {
    const auto& [name, entry] = pair;
    if (is_wanted(job, name)) {
      const bool is_due =
          entry.read_in == 0 ||
          (!entry.location.empty() &&
           !is_readable(engine::lake_location(Location(entry.location), job.table.location_map)));
      (is_due ? due : others).push_back(&pair);
    }
  }
  std::ranges::stable_sort(others, {}, [](const auto* pair) { return pair->second.read_in; });
  due.append_range(others | std::views::take(kReadAgain));
  std::mutex mutex;
  for_each_index(due.size(), threads_, [&](std::size_t index) {
    const TableName& name = due[index]->first;
    Entry& entry = due[index]->second;
    pool_->use(job.endpoint, [&](catalog::MetaSyncOperations& catalog) {
      try {
        const std::optional<catalog::Table> found = catalog.get_table(name);
        entry.location = found && engine::is_lake_entry(*found) ? catalog::folder_of(*found) : "";
        entry.format = found && catalog::is_delta_entry(*found) ? source::TableFormat::delta
                                                                : source::TableFormat::hudi;
        entry.read_in = searches_;
      } catch (const CatalogUnavailable&) {
        throw;
      } catch (const CatalogError& error) {
        // As a rule it is no lake's table, but one that we may not read or whose SerDe has gone.
        const std::scoped_lock lock(mutex);
        result.warnings.push_back(std::format("{} So it is passed over.", error.what()));
      }
    });
  });
}

CatalogSearch::Result CatalogSearch::search(const config::Job& job, const IsReadable& is_readable) {
  ++searches_;
  Entries& entries = catalogs_[catalog::identity_of(*job.endpoint)];
  Result result;
  try {
    list_names(job, entries, result);
    read_entries(job, is_readable, entries, result);
  } catch (const CatalogError& error) {
    result.errors.push_back(std::format("Can't find the tables of {}. {}",
                                        catalog::label_of(*job.endpoint), error.what()));
  }
  std::multimap<std::string, Table> tables;
  for (const source::TableFormat format : job.table.formats) {
    for (const auto& [name, entry] : entries) {
      if (!entry.location.empty() && entry.format == format && is_wanted(job, name)) {
        add_entry(name, engine::lake_location(Location(entry.location), job.table.location_map),
                  format, tables);
      }
    }
  }
  result.tables =
      tables | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  return result;
}

}  // namespace metasync::runner
