#pragma once

#include <functional>
#include <string>

#include "metasync/catalog/operations.h"

namespace metasync::catalog {

/// A script for Beeline with the statements that the HiveQL back end would send for `work`.
///
/// `work` gets a catalog that reads from `source`, which may be any back end, and never writes to
/// it. Tables read back as the script so far would leave them. A write that HiveQL or Beeline
/// can't carry throws CatalogRefusal.
[[nodiscard]] std::string hiveql_script(MetaSyncOperations& source,
                                        const std::function<void(MetaSyncOperations&)>& work);

}  // namespace metasync::catalog
