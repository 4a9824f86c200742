#pragma once

#include <filesystem>
#include <memory>

#include "metasync/catalog/operations.h"

namespace example {

/// A catalog in one JSON file, which is created by the first write. It serves one process.
[[nodiscard]] std::unique_ptr<metasync::catalog::MetaSyncOperations> open_json_catalog(
    const std::filesystem::path& file);

}  // namespace example
