#pragma once

#include "metasync/runner/tables.h"

namespace metasync::runner {

/// The listed tables, and then those that the roots and the catalogs have, with their name
/// templates filled in. The first to give a folder keeps it.
[[nodiscard]] TableSet find_all_tables(const config::Config& config,
                                       const engine::Environment& environment,
                                       const OpenTable& known, CatalogSearch& catalogs);

}  // namespace metasync::runner
