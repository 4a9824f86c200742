#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "postgres/connection.h"

namespace metasync::catalog::postgres {

/// The ids in one statement, which must end within the timeout however large the table is.
inline constexpr std::size_t kChunkSize = 5000;

template <typename Item, typename Work>
void for_chunks(const std::vector<Item>& items, const Work& work, std::size_t size = kChunkSize) {
  const auto step = static_cast<std::ptrdiff_t>(std::max<std::size_t>(size, 1));
  for (auto from = items.begin(); from != items.end();) {
    const auto to = std::ranges::next(from, step, items.end());
    work(std::vector<Item>(from, to));
    from = to;
  }
}

/// Sorted, and without 0, which stands for no row.
[[nodiscard]] inline Ids distinct(Ids ids) {
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  std::erase(ids, 0);
  return ids;
}

}  // namespace metasync::catalog::postgres
