#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace metasync {

/// A hash of a sequence of strings. Digests are stored in catalogs, so a sequence must give the
/// same digest on every machine and in every release.
class Digest {
 public:
  Digest& add(std::string_view item);

  [[nodiscard]] std::uint64_t value() const { return value_; }
  /// Twelve hexadecimal digits.
  [[nodiscard]] std::string text() const;

 private:
  std::uint64_t value_ = 0;
};

}  // namespace metasync
