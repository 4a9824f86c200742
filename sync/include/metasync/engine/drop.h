#pragma once

#include <vector>

#include "metasync/engine/sync.h"

namespace metasync::engine {

/// Removes a Hudi table's catalog entries, never its data, and returns their names.
/// With `settings.table` given, the lake may be gone and `base_path` empty.
/// Throws Error, before any drop, if the table's own name is not Hudi's or points elsewhere.
[[nodiscard]] std::vector<catalog::TableName> drop_entries(const TableSettings& settings,
                                                           catalog::MetaSyncOperations& catalog,
                                                           const Environment& environment = {});

}  // namespace metasync::engine
