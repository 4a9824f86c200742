#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace metasync {

[[nodiscard]] std::string gzip(std::string_view bytes);

struct Inflated {
  std::string bytes;      // As many as could be had.
  bool is_whole = false;  // The stream ended, and its checksum fits.
};

/// Stops at the stream's end, or soon after `limit` bytes.
[[nodiscard]] Inflated gunzip(std::string_view bytes, std::size_t limit);

}  // namespace metasync
