#include "metasync/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <clocale>
#include <cwctype>

namespace metasync::text {
namespace {

char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
unsigned byte_of(char c) { return static_cast<unsigned char>(c); }
bool is_continuation(char c) { return (byte_of(c) & 0xC0U) == 0x80U; }
bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

std::size_t utf16_units(char c) {
  if (is_continuation(c)) {
    return 0;
  }
  return byte_of(c) >= 0xF0 ? 2 : 1;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return byte_of(c) < 0x80; });
}

/// Takes the character that starts `text`. Nullopt, taking nothing, if it is not well formed.
std::optional<char32_t> take_character(std::string_view& text) {
  const unsigned lead = byte_of(text.front());
  if (lead < 0x80) {
    text.remove_prefix(1);
    return lead;
  }
  const auto length = static_cast<std::size_t>(std::countl_one(static_cast<std::uint8_t>(lead)));
  if (length < 2 || length > 4 || length > text.size()) {
    return std::nullopt;
  }
  char32_t code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if (!is_continuation(c)) {
      return std::nullopt;
    }
    code = (code << 6U) | (byte_of(c) & 0x3FU);
  }
  constexpr std::array<char32_t, 3> kSmallest{0x80, 0x800, 0x10000};
  if (code < kSmallest.at(length - 2) || code > 0x10FFFF || is_surrogate(code)) {
    return std::nullopt;
  }
  text.remove_prefix(length);
  return code;
}

/// As Java does it, with its two exceptions: a dotted capital I, and a sigma that ends a word.
std::string lower_utf8(std::string_view rest, locale_t unicode) {
  const auto starts_with_letter = [&](std::string_view text) {
    return !text.empty() && iswalpha_l(take_character(text).value_or(0), unicode) != 0;
  };
  std::string result;
  for (bool in_word = false; !rest.empty();) {
    const char32_t code = take_character(rest).value();
    if (code == U'İ') {
      result += "i\u0307";
    } else if (code == U'Σ' && in_word && !starts_with_letter(rest)) {
      result += "ς";
    } else {
      append_utf8(result, towlower_l(code, unicode));
    }
    in_word = iswalpha_l(code, unicode) != 0;
  }
  return result;
}

std::string from_utf8_or_latin1(std::string_view bytes) {
  if (is_utf8(bytes)) {
    return std::string(bytes);
  }
  std::string text;
  for (const char c : bytes) {
    append_utf8(text, byte_of(c));
  }
  return text;
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    const unsigned first = byte_of(bytes[at]);
    const unsigned second = byte_of(bytes[at + 1]);
    return big_endian ? (first << 8U) | second : (second << 8U) | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00U) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00U) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit(at) & 0x3FFU);
    }
    append_utf8(text, code);
  }
  return text;
}

std::optional<char> leading_escape(std::string_view text) {
  unsigned code = 0;
  if (text.size() < 3 || text.front() != '%' ||
      std::from_chars(text.data() + 1, text.data() + 3, code, 16).ptr != text.data() + 3) {
    return std::nullopt;
  }
  return static_cast<char>(code);
}

}  // namespace

std::string lower(std::string_view text) {
  if (!is_ascii(text) && is_utf8(text)) {
    static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    if (unicode != nullptr) {
      return lower_utf8(text, unicode);
    }
  }
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower);
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_upper);
  return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return is_ascii(a) && is_ascii(b) ? std::ranges::equal(a, b, {}, to_lower, to_lower)
                                    : lower(a) == lower(b);
}

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_blank(text.front())) {
      text.remove_prefix(1);
    }
    while (!text.empty() && is_blank(text.back())) {
      text.remove_suffix(1);
    }
    for (const std::string_view wide : {"\u00A0", "\u3000"}) {
      text.remove_prefix(text.starts_with(wide) ? wide.size() : 0);
      text.remove_suffix(text.ends_with(wide) ? wide.size() : 0);
    }
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = text.find(separator); end != std::string_view::npos;
       end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (const std::string_view piece : split(text, separator)) {
    if (const std::string_view item = trim(piece); !item.empty()) {
      items.emplace_back(item);
    }
  }
  return items;
}

std::string join(std::span<const std::string> items, std::string_view separator) {
  std::string result;
  for (const std::string& item : items) {
    if (&item != items.data()) {
      result += separator;
    }
    result += item;
  }
  return result;
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) {
    return std::nullopt;
  }
  return value;
}

std::optional<bool> to_boolean(std::string_view text) {
  if (equal_ignoring_case(text, "true")) {
    return true;
  }
  if (equal_ignoring_case(text, "false")) {
    return false;
  }
  return std::nullopt;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!take_character(text)) {
      return false;
    }
  }
  return true;
}

void append_utf8(std::string& text, char32_t code_point) {
  constexpr char32_t kReplacement = 0xFFFD;
  const char32_t code =
      is_surrogate(code_point) || code_point > 0x10FFFF ? kReplacement : code_point;
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  unsigned tail = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  text += static_cast<char>((0xFF80U >> tail) | (code >> (6 * tail)));
  while (tail-- > 0) {
    text += static_cast<char>(0x80U | ((code >> (6 * tail)) & 0x3FU));
  }
}

std::size_t utf16_length(std::string_view text) {
  std::size_t length = 0;
  for (const char c : text) {
    length += utf16_units(c);
  }
  return length;
}

std::string_view utf16_prefix(std::string_view text, std::size_t units) {
  std::size_t used = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    used += utf16_units(text[at]);
    if (used > units) {
      return text.substr(0, at);
    }
  }
  return text;
}

std::string percent_decode(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    std::string escaped;
    while (const std::optional<char> c = leading_escape(text)) {
      escaped += *c;
      text.remove_prefix(3);
    }
    if (escaped.empty()) {
      result += text.front();
      text.remove_prefix(1);
    } else {
      result += from_utf8_or_latin1(escaped);
    }
  }
  return result;
}

std::string decode_file(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return from_utf16(bytes.substr(2), bytes.front() == '\xFE');
  }
  while (bytes.starts_with("\xEF\xBB\xBF")) {
    bytes.remove_prefix(3);
  }
  return from_utf8_or_latin1(bytes);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace metasync::text
