#pragma once

#include <span>
#include <string_view>

namespace metasync::service {

/// A file that the build puts into the program. None holds anything of a user's.
struct Asset {
  std::string_view name;
  std::string_view content;
};

[[nodiscard]] std::span<const Asset> assets();

}  // namespace metasync::service
