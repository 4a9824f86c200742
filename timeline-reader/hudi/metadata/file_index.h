#pragma once

#include <expected>
#include <string>

#include "hudi/folders.h"
#include "metasync/lake/table.h"

namespace metasync::lake {

/// Visits each partition in the metadata table's partition `files`, with its files' names, sorted.
/// Those of uncommitted writes may be among them. The error says why it can't be used: it is
/// absent, behind `timeline`, or damaged. What was visited until then is void.
[[nodiscard]] std::expected<void, std::string> read_file_index(const Table& table,
                                                               const Timeline& timeline,
                                                               const FolderVisitor& visit);

}  // namespace metasync::lake
