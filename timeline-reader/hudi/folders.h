#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "metasync/lake/table.h"

namespace metasync::lake {

inline constexpr std::string_view kPartitionMarker = ".hoodie_partition_metadata";

/// Takes a folder's listing. It is called on the caller's thread, though listings run in parallel.
using FolderVisitor = std::function<void(const std::string&, std::span<const FileStatus>)>;

/// Visits these folders. A listing is empty if its folder has gone, as when the cleaner deletes it.
void list_each(const Table& table, std::span<const std::string> folders,
               const FolderVisitor& visit);

/// Visits every folder that may be one of the table's partitions, in any order.
void for_each_folder(const Table& table, const FolderVisitor& visit);

/// The same, but a folder among `known`, which are sorted, is not listed or visited unless another
/// of those lies below it. Returns those that were passed over and exist, in any order.
[[nodiscard]] std::vector<std::string> for_each_folder_but(const Table& table,
                                                           std::span<const std::string> known,
                                                           const FolderVisitor& visit);

}  // namespace metasync::lake
