#pragma once

#include <cstdint>
#include <string_view>

#include "formats/document.h"

namespace metasync::lake {

/// What Java's DataOutputStream wrote: numbers are big-endian. Throws Malformed.
class JavaInput {
 public:
  explicit JavaInput(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) {
      throw Malformed("a length in it is too great");
    }
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint64_t int8() { return number(1); }
  std::uint64_t int16() { return number(2); }
  std::uint64_t int32() { return number(4); }
  std::uint64_t int64() { return number(8); }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  std::uint64_t number(std::uint64_t bytes) {
    std::uint64_t value = 0;
    for (const char byte : take(bytes)) {
      value = (value << 8U) | static_cast<std::uint8_t>(byte);
    }
    return value;
  }

  std::string_view rest_;
};

}  // namespace metasync::lake
