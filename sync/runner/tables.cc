#include "metasync/runner/tables.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <utility>

#include "metasync/catalog/back_end.h"
#include "metasync/engine/entry_index.h"
#include "metasync/engine/names.h"
#include "metasync/errors.h"
#include "metasync/parallel.h"
#include "runner/discovery.h"
#include "runner/name_template.h"
#include "runner/table_finder.h"

namespace metasync::runner {
namespace {

using Names = std::vector<catalog::TableName>;

/// Where the catalog keeps the formats apart, a job is for one alone. A table that can't be read
/// may be of either, and gets the first.
void choose_endpoint(config::Job& job, const source::Source* table) {
  if (!job.delta_endpoint) {
    return;
  }
  const auto format = table == nullptr ? job.table.formats.front() : source::format_of(*table);
  job.table.formats = {format};
  job.endpoint = format == source::TableFormat::delta ? job.delta_endpoint : job.endpoint;
}

Names read_names(ResolvedJob& resolved, const engine::Environment& environment,
                 const OpenTable& known) {
  try {
    std::shared_ptr<const source::Source> table =
        known ? known(Location(resolved.job.table.base_path)) : nullptr;
    if (!table || !std::ranges::contains(resolved.job.table.formats, source::format_of(*table))) {
      table = engine::open_table(resolved.job.table, environment);
    }
    choose_endpoint(resolved.job, table.get());
    const catalog::Capabilities& naming = catalog::back_end_of(*resolved.job.endpoint).capabilities;
    resolved.name = engine::base_name(resolved.job.table, table->name(), naming);
    return engine::views_of(resolved.job.table, *table, naming) |
           std::views::transform(&source::View::name) | std::ranges::to<Names>();
  } catch (const Error&) {
    choose_endpoint(resolved.job, nullptr);
    return {};
  }
}

/// So that each catalog is searched once for all its tables.
void share_indexes(std::vector<ResolvedJob>& jobs) {
  std::map<const catalog::Endpoint*, std::shared_ptr<engine::EntryIndex>> indexes;
  for (ResolvedJob& resolved : jobs) {
    std::shared_ptr<engine::EntryIndex>& index = indexes[resolved.job.endpoint.get()];
    if (!index) {
      index = std::make_shared<engine::EntryIndex>();
    }
    resolved.job.table.search.index = index;
  }
}

/// Over all shards, since the other table may be another worker's.
void find_name_conflicts(std::vector<ResolvedJob>& jobs, const std::vector<Names>& names) {
  std::map<std::pair<std::string, catalog::TableName>, ResolvedJob*> first_users;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    ResolvedJob& resolved = jobs[index];
    for (const catalog::TableName& name : names[index]) {
      ResolvedJob& first =
          *first_users.try_emplace({catalog::identity_of(*resolved.job.endpoint), name}, &resolved)
               .first->second;
      if (&first != &resolved) {
        resolved.conflict = {name, first.job.table.base_path};
        first.conflict = {name, resolved.job.table.base_path};
      }
    }
  }
}

}  // namespace

void check_templates(const config::Config& config) {
  for (const config::Job* job : config.all_jobs()) {
    for (const std::string* name : {&job->table.database, &job->table.table}) {
      try {
        std::ignore = fill_template(*name, Location("/"), "");
      } catch (const LakeError&) {
        continue;  // A real table may have the folder.
      }
    }
  }
}

TableSet resolve_tables(const config::Config& config, const engine::Environment& environment,
                        const OpenTable& known, CatalogSearch* catalogs) {
  check_templates(config);
  ConnectionPool pool(config.process.parallel);
  CatalogSearch once(pool, config.process.parallel);
  TableSet tables =
      find_all_tables(config, environment, known, catalogs == nullptr ? once : *catalogs);
  std::vector<Names> names(tables.jobs.size());
  for_each_index(names.size(), config.process.parallel, [&](std::size_t index) {
    const config::Job& job = tables.jobs[index].job;
    if (job.enabled && !job.table.base_path.empty() && job.table.search.entries.empty()) {
      Names wanted = read_names(tables.jobs[index], environment, known);
      // A table that gets no new entry takes no other table's name.
      if (job.table.policy.create) {
        names[index] = std::move(wanted);
      }
    } else if (job.table.base_path.empty()) {
      choose_endpoint(tables.jobs[index].job, nullptr);
    }
  });
  find_name_conflicts(tables.jobs, names);
  share_indexes(tables.jobs);
  std::ranges::sort(tables.errors, {}, &DiscoveryError::folder);
  return tables;
}

TableSet resolve_lone_table(const config::Config& config) {
  if (config.jobs.size() > 1 || config.jobs.front().delta_endpoint) {
    return resolve_tables(config);
  }
  check_templates(config);
  ConnectionPool pool(1);
  CatalogSearch unused(pool, 1);
  TableSet tables = find_all_tables(config, {}, {}, unused);
  share_indexes(tables.jobs);
  return tables;
}

bool covers(const config::Config& config, const Location& location) {
  const auto lists = [&](const config::Job& job) {
    return location.same_as(Location(job.table.base_path));
  };
  const auto finds = [&](const config::Job& job) {
    if (job.discovery.root.empty()) {
      return false;
    }
    const Location root(job.discovery.root);
    const auto path = root.same_as(location) ? "" : root.path_to(location);
    return path && is_wanted(job.discovery, *path);
  };
  return std::ranges::any_of(config.jobs, lists) || std::ranges::any_of(config.roots, finds);
}

std::string describe(const ResolvedJob& resolved, const ResolvedJob::NameConflict& conflict) {
  const auto [first, second] = std::minmax(resolved.job.table.base_path, conflict.other_path);
  return std::format(
      "{:?} and {:?} both map to {:?}. Give one another database or table name, or exclude it.",
      first, second, conflict.name.text());
}

void check_name_conflict(const ResolvedJob& resolved, catalog::MetaSyncOperations& catalog) {
  if (!resolved.conflict) {
    return;
  }
  const engine::TableSettings& settings = resolved.job.table;
  const std::optional<catalog::Table> entry = catalog.get_table(resolved.conflict->name);
  const bool is_registered =
      (entry && engine::catalog_location(settings).same_as(Location(entry->location))) ||
      (!engine::is_named(settings) && !engine::entries_at(settings, catalog).empty());
  if (!is_registered ||
      Location(settings.base_path).same_as(Location(resolved.conflict->other_path))) {
    throw ConfigError(describe(resolved, *resolved.conflict));
  }
}

}  // namespace metasync::runner
