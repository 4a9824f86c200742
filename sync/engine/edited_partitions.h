#pragma once

#include <optional>

#include "metasync/catalog/operations.h"
#include "metasync/engine/settings.h"
#include "metasync/source/snapshot.h"

namespace metasync::engine {

/// The folders to compare for TableSettings::edited. Nullopt if a partition may belong to a folder
/// that only a listing of the whole table would find.
[[nodiscard]] std::optional<source::Paths> paths_of_edited(const catalog::Table& entry,
                                                           const TableSettings& settings,
                                                           const source::Partitioning& partitioning,
                                                           source::Snapshot& snapshot,
                                                           catalog::MetaSyncOperations& catalog);

}  // namespace metasync::engine
