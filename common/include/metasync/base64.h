#pragma once

#include <string>
#include <string_view>

namespace metasync {

[[nodiscard]] std::string to_base64(std::string_view bytes);
/// The bytes up to the first character that is no digit of Base64.
[[nodiscard]] std::string from_base64(std::string_view digits);

}  // namespace metasync
