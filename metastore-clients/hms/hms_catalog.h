#pragma once

#include <functional>
#include <memory>

#include "metasync/catalog/connect.h"

namespace metasync::catalog::hms {

/// The back end that calls a Hive Metastore over Thrift. The endpoint has at least one URI.
[[nodiscard]] std::unique_ptr<MetaSyncOperations> make_catalog(const Endpoint& endpoint);

using Open = std::function<std::unique_ptr<MetaSyncOperations>()>;

/// A catalog that works through one connection, but spreads a large batch of new partitions over up
/// to Endpoint::load_connections: a metastore gives each call one thread, which mostly waits for
/// its database. The further connections are opened on first need. Reads are not spread, since the
/// database may plan several small ones far worse than a large one.
[[nodiscard]] std::unique_ptr<MetaSyncOperations> parallel_catalog(Open open,
                                                                   const Endpoint& endpoint);

}  // namespace metasync::catalog::hms
