#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "storage/remote/access.h"

namespace metasync::lake {

enum class Cause : std::uint8_t {
  no_store,
  expired,
  denied,
  throttled,
  untrusted,
  unreachable,
  cut_off,
  unknown,
};

/// Why a call to a store failed. `what()` is the store's own words, which may hold a secret.
class Failure : public std::runtime_error {
 public:
  Failure(Cause cause, const std::string& detail) : std::runtime_error(detail), cause_(cause) {}

  [[nodiscard]] Cause cause() const { return cause_; }

  /// Throws LakeError. `doing` is such as: list "s3://pond/trips"
  [[noreturn]] void raise(std::string_view doing, const Access& access) const;

 private:
  Cause cause_;
};

/// A store's or a library's words, on one line, cut short and without secrets.
[[nodiscard]] std::string safe_words(const std::string& words, const Access& access);

}  // namespace metasync::lake
