#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "metasync/runner/tables.h"

namespace metasync::runner {

/// Whether a pattern matches `path` or a folder above it. `*`, `?` and `[...]` match within a name,
/// and `**` any number of folders. A pattern with no slash inside matches a name at any depth.
[[nodiscard]] bool matches(std::string_view pattern, std::string_view path);

/// Whether a table at this path below the root is wanted. "" is the root itself.
[[nodiscard]] bool is_wanted(const config::Discovery& discovery, std::string_view path);

/// The wanted tables under the job's root, as sorted paths below it. What can't be listed, or is
/// passed over, is added to the errors and warnings of `notes`. A table that symbolic links also
/// lead to is given once, by its real path if that is wanted.
[[nodiscard]] std::vector<std::string> find_tables(const config::Job& job, std::size_t threads,
                                                   const engine::Environment& environment,
                                                   const OpenTable& known, TableSet& notes);

}  // namespace metasync::runner
