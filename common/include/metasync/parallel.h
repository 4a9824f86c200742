#pragma once

#include <cstddef>
#include <functional>

namespace metasync {

/// Calls `work` with each index below `count`, on up to `threads` threads, the caller's among them.
/// After an exception no more calls begin, and it is rethrown once those under way have ended.
void for_each_index(std::size_t count, std::size_t threads,
                    const std::function<void(std::size_t)>& work);

}  // namespace metasync
