#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "metasync/lake/storage.h"

namespace metasync::lake {

/// Puts the names of sibling folders in the order in which a flat listing meets them.
void sort_as_keys(std::span<std::string> names);

struct RangeListing {
  std::size_t covered = 0;  // How many of the folders, from the first, the page holds whole.
  Tree tree;                // Those, and all below them. One with no file at all is left out.
};

/// Lists as many of these folders in `parent` as one page of a flat listing holds. They are sorted
/// as above. Nullopt if the storage has no such listing.
[[nodiscard]] std::optional<RangeListing> list_range(const Storage& storage,
                                                     const std::string& parent,
                                                     std::span<const std::string> names);

}  // namespace metasync::lake
