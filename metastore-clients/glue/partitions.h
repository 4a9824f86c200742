#pragma once

#include <span>
#include <vector>

#include "glue/client.h"

/// MetaSyncOperations' calls of the same names, in pieces of the sizes that Glue takes. All of one
/// write is sent within one call timeout, which is what a run's lease allows for.
namespace metasync::catalog::glue::partitions {

[[nodiscard]] std::vector<PartitionValues> list(Client& client, const Table& table);
[[nodiscard]] std::vector<Partition> get(Client& client, const Table& table,
                                         std::span<const PartitionValues> values);
void add(Client& client, const Table& table, std::span<const Partition> partitions);
void update(Client& client, const Table& table, std::span<const Partition> partitions);
void touch(Client& client, const Table& table, std::span<const Partition> partitions);
void remove(Client& client, const Table& table, std::span<const Partition> partitions);

}  // namespace metasync::catalog::glue::partitions
