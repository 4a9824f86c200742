#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "metasync/config/config.h"
#include "metasync/engine/sync.h"
#include "metasync/runner/catalog_search.h"

/// Many tables at once: which there are, what they are called, and the connections that they share.
namespace metasync::runner {

/// One table that the config lists, or that was found under a root or in a catalog.
struct ResolvedJob {
  config::Job job;          // With its name templates filled in.
  catalog::TableName name;  // Either part is empty if it could not be learnt.
  bool in_shard = true;

  /// Set if another table maps to one of its names. See check_name_conflict.
  struct NameConflict {
    catalog::TableName name;
    std::string other_path;
  };
  std::optional<NameConflict> conflict;
};

/// A folder or a catalog that could not be searched.
struct DiscoveryError {
  std::string folder;  // Empty for a catalog.
  std::string error;
  bool misconfigured = false;
};

struct TableSet {
  std::vector<ResolvedJob> jobs;  // The listed tables, then each root's in order of path.
  std::vector<DiscoveryError> errors;
  std::vector<std::string> warnings;
};

/// The table at a location if the caller has it open, else null. Called from several threads.
using OpenTable = std::function<std::shared_ptr<const source::Source>(const Location&)>;

/// Searches the roots and reads each table's name. A listed table is not found a second time.
/// Throws ConfigError for a bad name template; a table that can't be read is left for its run to
/// report. A table that is `known` costs no request. A caller that searches again and again keeps
/// one `catalogs` for that.
[[nodiscard]] TableSet resolve_tables(const config::Config& config,
                                      const engine::Environment& environment = {},
                                      const OpenTable& known = {},
                                      CatalogSearch* catalogs = nullptr);

/// The same for a config that has one table, but it reads the name only if a job depends on that.
[[nodiscard]] TableSet resolve_lone_table(const config::Config& config);

/// Throws ConfigError for a bad name template, and reads nothing.
void check_templates(const config::Config& config);

/// Whether a table at `location` would be listed, or found under a root. Reads nothing.
[[nodiscard]] bool covers(const config::Config& config, const Location& location);

/// Names both tables and the remedy.
[[nodiscard]] std::string describe(const ResolvedJob& resolved,
                                   const ResolvedJob::NameConflict& conflict);

/// Throws ConfigError for a table with a name conflict, unless the catalog's entry already points
/// at it: a stray copy must not stop the table that people query.
void check_name_conflict(const ResolvedJob& resolved, catalog::MetaSyncOperations& catalog);

}  // namespace metasync::runner
