#include "metasync/digest.h"

#include <format>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace metasync {

Digest& Digest::add(std::string_view item) {
  value_ = XXH64(item.data(), item.size(), value_);
  return *this;
}

std::string Digest::text() const { return std::format("{:012x}", value_ >> 16U); }

}  // namespace metasync
