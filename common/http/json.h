#pragma once

#include <algorithm>
#include <string_view>

#include <nlohmann/json.hpp>

namespace metasync::http {

[[nodiscard]] inline bool is_within(const nlohmann::json& value, int levels) {
  const auto fits = [&](const nlohmann::json& inner) { return is_within(inner, levels - 1); };
  return !value.is_structured() || (levels > 0 && std::ranges::all_of(value, fits));
}

/// Null if the text is malformed, or nests so deep that copying the value could overflow the stack.
[[nodiscard]] inline nlohmann::json parse_json(std::string_view text) {
  constexpr int kDeepest = 512;
  nlohmann::json value = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  return value.is_discarded() || !is_within(value, kDeepest) ? nlohmann::json() : std::move(value);
}

}  // namespace metasync::http
