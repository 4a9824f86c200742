#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "metasync/lake/table.h"

namespace metasync::lake {

/// Empty if the folder has gone, as when the cleaner deletes it.
[[nodiscard]] std::vector<Entry> list_folder(const Table& table, const std::string& folder);

/// Visits every folder that may be one of the table's partitions, with its listing, in any order.
void for_each_folder(const Table& table,
                     const std::function<void(const std::string&, std::span<const Entry>)>& visit);

}  // namespace metasync::lake
