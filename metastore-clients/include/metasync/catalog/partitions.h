#pragma once

#include <span>
#include <string>
#include <string_view>

#include "metasync/catalog/model.h"

namespace metasync::catalog {

/// The metastore's name for a partition, such as "city=a%2Fb/day=1".
[[nodiscard]] std::string partition_name(std::span<const Column> keys,
                                         const PartitionValues& values);

/// The values in such a name.
[[nodiscard]] PartitionValues partition_values(std::string_view name);

/// The values as a name gives them back: an empty one is kDefaultPartition.
[[nodiscard]] PartitionValues stored_values(PartitionValues values);

/// Whether a Partition::path is relative to its table, rather than a full location.
[[nodiscard]] bool is_relative(std::string_view path);

/// The full location of a Partition::path.
[[nodiscard]] std::string partition_location(const Table& table, std::string_view path);

/// The Partition::path of a full location, however the two spell the table's folder.
[[nodiscard]] std::string partition_path(const Table& table, std::string_view location);

/// The value of Partition::stale for a partition with these columns and formats.
[[nodiscard]] bool is_stale(const Table& table, std::span<const Column> columns,
                            const Formats& formats);

}  // namespace metasync::catalog
