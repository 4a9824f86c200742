#include "metasync/config/suggest.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <utility>
#include <vector>

#include "metasync/text.h"

namespace metasync::config {
namespace {

constexpr std::size_t kLongestKey = 100;

std::string_view key_part(std::string_view typed) {
  return text::utf16_prefix(typed.substr(0, typed.find_first_of("=: \t\n")), kLongestKey);
}

}  // namespace

std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t most) {
  const auto alike = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  a.remove_prefix(alike);
  b.remove_prefix(alike);
  if (a.size() > b.size() + most || b.size() > a.size() + most) {
    return most + 1;
  }
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0U);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == b[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
    if (std::ranges::min(row) > most) {
      break;
    }
  }
  return std::min(row.back(), most + 1);
}

std::string did_you_mean(std::string_view typed, std::span<const std::string> known) {
  const std::string word = text::lower(key_part(typed));
  const std::size_t most_slips = word.size() < 10 ? 2 : 3;
  std::size_t least = most_slips + 1;
  const std::string* best = nullptr;
  for (const std::string& candidate : known) {
    std::size_t distance = edit_distance(word, candidate, most_slips);
    if (word.size() > 3 && (candidate.starts_with(word) || candidate.ends_with(word))) {
      distance = std::min(distance, most_slips);
    }
    if (distance < least ||
        (distance == least && best != nullptr && candidate.size() < best->size())) {
      least = distance;
      best = &candidate;
    }
  }
  return best == nullptr ? "" : std::format(" Did you mean {}?", *best);
}

std::string quote_key(std::string_view typed) {
  const std::string_view key = key_part(typed);
  return std::format("{:?}{}", key, key.size() < typed.size() ? "..." : "");
}

}  // namespace metasync::config
