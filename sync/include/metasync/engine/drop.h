#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metasync/engine/sync.h"

namespace metasync::engine {

/// What a drop of one table's catalog entries would do.
struct DropPlan {
  std::vector<catalog::TableName> entries;  // In the order that they are dropped.
  catalog::TableName default_name;
  bool has_lake = false;                   // The table could be read.
  std::optional<std::string> last_commit;  // See Snapshot::last_commit_key.
};

/// The entries of the name given, else those that point at the table. The lake may be gone, and
/// with `settings.table` given `base_path` may be empty. Throws Error if the table's name is not
/// Hudi's or points elsewhere, or if there is no entry where the name or database was a guess.
[[nodiscard]] DropPlan plan_drop(const TableSettings& settings,
                                 catalog::MetaSyncOperations& catalog,
                                 const Environment& environment = {});

/// Removes the entries, never the data. Under a root they stay away until the table's next commit;
/// if that could not be recorded, it returns why. Throws Error.
[[nodiscard]] std::string apply_drop(const DropPlan& plan, const TableSettings& settings,
                                     catalog::MetaSyncOperations& catalog);

/// Both in one. Returns the names of the entries.
[[nodiscard]] std::vector<catalog::TableName> drop_entries(const TableSettings& settings,
                                                           catalog::MetaSyncOperations& catalog,
                                                           const Environment& environment = {});

}  // namespace metasync::engine
