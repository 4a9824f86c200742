#pragma once

#include <functional>
#include <span>
#include <vector>

#include "hiveql/statement.h"

/// The statements that change partitions. Each function throws CatalogRefusal, naming the
/// partition, for what HiveQL can't do exactly.
namespace metasync::catalog::hiveql {

[[nodiscard]] Statements add_partitions(const Table& table, std::span<const Partition> partitions);

/// What makes `current`, as it was read, into a partition of `table` at `path`.
[[nodiscard]] Statements update_partition(const Table& table, const Partition& current,
                                          std::string_view path);

/// `list` gives the values of all the table's partitions. It is called only if a key is no string.
[[nodiscard]] Statements drop_partitions(const Table& table, std::span<const Partition> partitions,
                                         const std::function<std::vector<PartitionValues>()>& list);

}  // namespace metasync::catalog::hiveql
