#pragma once

#include <span>
#include <vector>

#include "metasync/catalog/operations.h"
#include "metasync/engine/settings.h"
#include "metasync/location.h"
#include "metasync/source/source.h"

namespace metasync::engine {

/// The name that the views' names are made from, for a table that calls itself `own`. A publisher
/// keeps the letter case, as Hudi's tool does.
[[nodiscard]] catalog::TableName base_name(const TableSettings& settings,
                                           const catalog::TableName& own,
                                           const catalog::Capabilities& capabilities = {});

/// The name that a table with these entries goes by, with no view's suffix.
[[nodiscard]] catalog::TableName common_name(std::span<const catalog::TableName> entries,
                                             const catalog::TableName& preferred = {});

/// The entries of the table's default name. Throws ConfigError.
[[nodiscard]] std::vector<source::View> views_of(const TableSettings& settings,
                                                 const source::Source& table,
                                                 const catalog::Capabilities& capabilities = {});

/// Where a table's replacement is built before it takes the table's name.
[[nodiscard]] catalog::TableName staging_name(const catalog::TableName& name);

/// Whether it has the form that `staging_name` gives.
[[nodiscard]] bool is_staging_name(const catalog::TableName& name);

/// Both names that a new entry has while it is built, in order. Going from the first to the second
/// shows that the catalog will rename it.
[[nodiscard]] std::vector<catalog::TableName> staging_names(const catalog::TableName& name);

[[nodiscard]] bool is_at(const catalog::Table& entry, const Location& location);

}  // namespace metasync::engine
