#pragma once

#include <string>
#include <string_view>

namespace metasync::catalog::security {

/// The bytes of a file of keys or certificates. `role` is for messages: "keytab".
/// Throws ConfigError.
[[nodiscard]] std::string read_file(std::string_view role, const std::string& path);

}  // namespace metasync::catalog::security
