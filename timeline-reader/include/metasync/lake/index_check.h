#pragma once

#include <cstddef>
#include <expected>
#include <string>
#include <vector>

#include "metasync/lake/table.h"

namespace metasync::lake {

/// Committed data files, by their paths in the table. Each list is sorted.
struct IndexCheck {
  std::size_t in_both = 0;
  std::vector<std::string> only_indexed;
  std::vector<std::string> only_stored;
};

/// Compares the metadata table with a listing of the whole table, file by file. The error says why
/// the metadata table can't be used. Throws LakeChanged if they differ while a writer is at work.
[[nodiscard]] std::expected<IndexCheck, std::string> check_file_index(const Table& table);

}  // namespace metasync::lake
