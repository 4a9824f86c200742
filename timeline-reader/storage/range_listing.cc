#include "storage/range_listing.h"

#include <algorithm>

#include "storage/tree_builder.h"

namespace metasync::lake {

void sort_as_keys(std::span<std::string> names) {
  for (std::string& name : names) {
    name += '/';
  }
  std::ranges::sort(names);
  for (std::string& name : names) {
    name.pop_back();
  }
}

std::optional<RangeListing> list_range(const Storage& storage, const std::string& parent,
                                       std::span<const std::string> names) {
  const std::optional<FlatPage> page = storage.list_flat(parent, names.front() + "/");
  if (!page) {
    return std::nullopt;
  }
  RangeListing listing;
  TreeBuilder builder(parent, /*deep=*/true);
  for (const std::string& name : names) {
    const std::string prefix = name + "/";
    const auto first = std::ranges::lower_bound(page->paths, prefix);
    const auto end =
        std::ranges::find_if_not(first, page->paths.end(),
                                 [&](const std::string& path) { return path.starts_with(prefix); });
    if (end == page->paths.end() && !page->is_last) {
      break;
    }
    std::ranges::for_each(first, end,
                          [&](const std::string& path) { builder.add({.name = path}); });
    ++listing.covered;
  }
  listing.tree = std::move(builder).finish();
  listing.tree.erase(parent);
  return listing;
}

}  // namespace metasync::lake
