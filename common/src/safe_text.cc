#include "metasync/safe_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <format>

#include "metasync/text.h"

namespace metasync {
namespace {

constexpr std::string_view kMask = "***";
constexpr auto kNone = std::string_view::npos;

bool is_control(std::string_view character) {
  const auto within = [&](std::string_view first, std::string_view last) {
    return character >= first && character <= last;
  };
  // After C0 and C1 come U+2028 to U+202E and U+2066 to U+2069.
  // NOLINTBEGIN(misc-misleading-bidirectional)
  return character < " " || within("\x7F", "\xC2\x9F") || within("\xE2\x80\xA8", "\xE2\x80\xAE") ||
         within("\xE2\x81\xA6", "\xE2\x81\xA9");
  // NOLINTEND(misc-misleading-bidirectional)
}

void mask_user_info(std::string& text) {
  for (std::size_t at = text.find("://"); at != kNone; at = text.find("://", at)) {
    at += 3;
    const std::string_view rest = std::string_view(text).substr(at);
    const std::string_view url = rest.substr(0, std::min(rest.find(' '), rest.find("://")));
    const std::size_t colon = url.find_first_of(":/");
    const std::size_t sign = url.rfind('@');
    if (sign == kNone || colon > sign || url[colon] != ':') {
      continue;
    }
    const std::string_view secret = url.substr(colon + 1, sign - colon - 1);
    // In "host:8020/a@b" the colon starts a port.
    const std::size_t end = secret.find_first_of("/,;?");
    if (end == kNone || !text::is_digits(secret.substr(0, end))) {
      text.replace(at + colon + 1, secret.size(), kMask);
    }
  }
}

void mask_parameters(std::string& text) {
  for (std::size_t at = text.find('='); at != kNone; at = text.find('=', at + 1)) {
    std::size_t start = at;
    while (start > 0 && (std::isalnum(static_cast<unsigned char>(text[start - 1])) != 0 ||
                         std::string_view("._-").contains(text[start - 1]))) {
      --start;
    }
    if (start > 0 && std::string_view("?&;").contains(text[start - 1]) &&
        names_secret(std::string_view(text).substr(start, at - start))) {
      std::size_t end = at + 1;
      while (end < text.size() && !std::string_view("&; \"").contains(text[end])) {
        end += text[end] == '\\' ? 2U : 1U;
      }
      text.replace(at + 1, end - at - 1, kMask);
    }
  }
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto length = std::countl_one(static_cast<unsigned char>(text.front()));
    std::string_view character = text.substr(0, static_cast<std::size_t>(std::max(length, 1)));
    const bool valid = text::is_utf8(character);
    character = valid ? character : text.substr(0, 1);
    if (valid && !is_control(character)) {
      result += character;
    } else {
      const std::string quoted = std::format("{:?}", character);
      result.append(quoted, 1, quoted.size() - 2);
    }
    text.remove_prefix(character.size());
  }
  return result;
}

std::string redact(std::string_view text) {
  std::string result(text);
  mask_parameters(result);
  mask_user_info(result);
  return result;
}

bool names_secret(std::string_view name) {
  constexpr std::array<std::string_view, 6> kWords{"password", "passwd", "pwd",
                                                   "secret",   "token",  "credential"};
  const std::string lower = text::lower(name);
  return lower == "sig" || lower == "pass" ||
         std::ranges::any_of(kWords, [&](std::string_view word) { return lower.contains(word); });
}

}  // namespace metasync
