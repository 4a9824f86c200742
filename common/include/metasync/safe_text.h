#pragma once

#include <string>
#include <string_view>

namespace metasync {

/// `text` with all that could break a line or drive a terminal written as an escape: control
/// characters, line separators, direction overrides, and bytes that are not UTF-8.
[[nodiscard]] std::string printable(std::string_view text);

/// `text` with *** for each password in a URL, as in "user:password@host" or "?password=...".
[[nodiscard]] std::string redact(std::string_view text);

/// Whether a parameter of this name is likely to hold a secret.
[[nodiscard]] bool names_secret(std::string_view name);

}  // namespace metasync
