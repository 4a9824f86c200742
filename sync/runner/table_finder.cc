#include "runner/table_finder.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "metasync/catalog/back_end.h"
#include "metasync/digest.h"
#include "metasync/engine/names.h"
#include "metasync/errors.h"
#include "runner/discovery.h"
#include "runner/name_template.h"

namespace metasync::runner {
namespace {

/// By the path alone, so that workers agree however they spell the file system.
bool is_in(const config::Shard& shard, const Location& location) {
  return Digest().add(location.path()).value() % shard.count == shard.index;
}

void add_job(config::Job job, const config::Shard& shard, TableSet& tables) {
  engine::TableSettings& settings = job.table;
  const Location location(settings.base_path);
  const bool in_shard = is_in(shard, location);
  settings.search.database_is_template = settings.database.contains('{');
  settings.search.table_is_template = settings.table.contains('{');
  settings.search.discovered = job.discovery.searches();
  try {
    settings.database = fill_template(settings.database, location, job.discovery.root);
    settings.table = fill_template(settings.table, location, job.discovery.root);
  } catch (const LakeError& error) {
    if (in_shard) {
      tables.errors.push_back({.folder = location.text(), .error = error.what()});
    }
    return;
  }
  catalog::TableName name{settings.database, settings.table};
  tables.jobs.push_back({.job = std::move(job), .name = std::move(name), .in_shard = in_shard});
}

Location without_links(const Location& location) {
  std::error_code error;
  const std::string real =
      location.is_local() ? std::filesystem::canonical(location.path(), error).string() : "";
  return real.empty() ? location : Location(real);
}

class FolderSet {
 public:
  void insert(const Location& given) {
    const Location location = without_links(given);
    by_path_.emplace(location.path(), location);
  }

  bool contains(const Location& given) const {
    if (by_path_.empty()) {
      return false;
    }
    const Location location = without_links(given);
    const auto [first, last] = by_path_.equal_range(location.path());
    return std::any_of(first, last,
                       [&](const auto& other) { return location.same_as(other.second); });
  }

 private:
  std::multimap<std::string, Location> by_path_;
};

class TableFinder {
 public:
  TableFinder(const config::Config& config, const engine::Environment& environment,
              const OpenTable& known, CatalogSearch& catalogs, TableSet& tables)
      : config_(config),
        environment_(environment),
        known_(known),
        catalogs_(catalogs),
        tables_(tables) {}

  void run() && {
    for (const config::Job& job : config_.jobs) {
      add_job(job, config_.process.shard, tables_);
      if (!config_.roots.empty()) {
        by_folder_.insert(Location(job.table.base_path));
      }
    }
    // Each of these has one job for each catalog.
    for (const auto jobs :
         config_.roots | std::views::chunk_by(std::mem_fn(&config::Job::is_same_table))) {
      const std::size_t first = tables_.jobs.size();
      if (jobs.front().discovery.from_catalog) {
        add_from_catalogs(jobs);
      }
      for (const ResolvedJob& added : std::span(tables_.jobs).subspan(first)) {
        by_entry_.insert(Location(added.job.table.base_path));
      }
      if (!jobs.front().discovery.root.empty()) {
        add_from_root(jobs);
      }
      // One root gives no folder twice.
      for (const ResolvedJob& added : std::span(tables_.jobs).subspan(first)) {
        if (&jobs.back() != &config_.roots.back() && added.job.table.search.entries.empty()) {
          by_folder_.insert(Location(added.job.table.base_path));
        }
      }
    }
  }

 private:
  void add_from_root(std::span<const config::Job> jobs) {
    const config::Discovery& discovery = jobs.front().discovery;
    const std::vector<std::string> paths =
        find_tables(jobs.front(), config_.process.parallel, environment_, known_, tables_);
    tables_.jobs.reserve(tables_.jobs.size() + (paths.size() * jobs.size()));
    for (const std::string& path : paths) {
      const std::string base_path = join_path(Location(discovery.root).text(), path);
      if (const Location folder(base_path);
          !by_folder_.contains(folder) && !by_entry_.contains(folder)) {
        for (config::Job job : jobs) {
          job.table.base_path = base_path;
          add_job(std::move(job), config_.process.shard, tables_);
        }
      }
    }
  }

  void add_from_catalogs(std::span<const config::Job> jobs) {
    const auto is_readable = [&](const Location& location) {
      return !is_in(config_.process.shard, location) || (known_ && known_(location));
    };
    const std::size_t first = tables_.jobs.size();
    for (const config::Job& job : jobs | std::views::filter(&config::Job::enabled)) {
      CatalogSearch::Result found = catalogs_.search(job, is_readable);
      tables_.warnings.append_range(found.warnings);
      for (std::string& error : found.errors) {
        tables_.errors.push_back({.error = std::move(error)});
      }
      for (CatalogSearch::Table& table : found.tables) {
        add_entries(job, std::move(table));
      }
    }
    // So that a table's catalogs are side by side.
    std::ranges::stable_sort(
        std::span(tables_.jobs).subspan(first), {},
        [](const ResolvedJob& one) -> const std::string& { return one.job.table.base_path; });
  }

  /// Two searches may find different entries of one table, and each syncs its own.
  void add_entries(config::Job job, CatalogSearch::Table table) {
    const std::string catalog = catalog::identity_of(*job.endpoint);
    std::erase_if(table.entries, [&](const catalog::TableName& name) {
      return !taken_.emplace(catalog, name).second;
    });
    if (table.entries.empty() || by_folder_.contains(table.location)) {
      return;
    }
    catalog::TableName name = engine::common_name(table.entries);
    engine::TableSettings& settings = job.table;
    settings.base_path = table.location.text();
    settings.table.clear();
    if (settings.database.contains('{')) {
      settings.database.clear();
    }
    settings.formats = std::move(table.formats);
    settings.search.entries = std::move(table.entries);
    tables_.jobs.push_back({.job = std::move(job),
                            .name = std::move(name),
                            .in_shard = is_in(config_.process.shard, table.location)});
  }

  const config::Config& config_;
  const engine::Environment& environment_;
  const OpenTable& known_;
  CatalogSearch& catalogs_;
  TableSet& tables_;
  FolderSet by_folder_;  // The tables that are listed, or under an earlier root.
  FolderSet by_entry_;
  std::set<std::pair<std::string, catalog::TableName>> taken_;  // With their catalogs.
};

}  // namespace

TableSet find_all_tables(const config::Config& config, const engine::Environment& environment,
                         const OpenTable& known, CatalogSearch& catalogs) {
  TableSet tables;
  TableFinder(config, environment, known, catalogs, tables).run();
  return tables;
}

}  // namespace metasync::runner
