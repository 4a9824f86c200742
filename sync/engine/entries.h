#pragma once

#include <vector>

#include "engine/absence.h"
#include "engine/planning/planner.h"
#include "metasync/engine/entry_index.h"

namespace metasync::engine {

/// One of a table's views, and what the catalog holds under its name.
struct ObservedView {
  source::View view;
  Observed observed;
};

/// The settings as the table's format and the catalog can follow them, with a batch size.
[[nodiscard]] TableSettings adjusted_to(TableSettings settings, const source::Source& table,
                                        const catalog::Capabilities& capabilities);

/// The settings for one entry. If the table was found by that entry, it gains neither the format's
/// own columns nor Spark's parameters, since whoever made it may have chosen to leave them out.
[[nodiscard]] TableSettings keeping_conventions(TableSettings settings, const Observed& observed,
                                                source::Snapshot& snapshot);

/// The views to sync. Unless the settings name the table, they are the entries that point at it,
/// each as the view that it is; with none, or with only some of our own, those of its default name.
/// A replacement that a dead run left ready stands in for an entry that is missing.
[[nodiscard]] std::vector<ObservedView> find_entries(const TableSettings& settings,
                                                     const source::Source& table,
                                                     catalog::MetaSyncOperations& catalog);

}  // namespace metasync::engine
