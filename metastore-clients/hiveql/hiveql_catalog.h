#pragma once

#include <memory>

#include "metasync/catalog/connect.h"

namespace metasync::catalog::hiveql {

/// The back end that sends HiveQL to HiveServer2. Throws ConfigError for a URL that it can't use.
[[nodiscard]] std::unique_ptr<MetaSyncOperations> make_catalog(const Endpoint& endpoint);

}  // namespace metasync::catalog::hiveql
