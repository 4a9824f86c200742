#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <string>
#include <system_error>
#include <vector>

/// What this process finds on its machine.
namespace metasync {

/// An environment variable's value, or "" if it is not set.
[[nodiscard]] std::string process_variable(const std::string& name);
[[nodiscard]] std::vector<std::string> process_variable_names();

/// A local file or a pipe. More than `limit` bytes are `file_too_large`.
[[nodiscard]] std::expected<std::string, std::error_code> read_file(const std::string& path,
                                                                    std::size_t limit);

/// Since 1970, as catalogs keep their times.
[[nodiscard]] std::int64_t seconds_now();

/// The name of the user that it runs as. A container often runs under a number that has none.
[[nodiscard]] std::string login_name();

/// The file of the authorities that the machine trusts, or "". The default of OpenSSL and libcurl
/// is a list that came with them, which lacks a company's own.
[[nodiscard]] std::string system_authorities();

}  // namespace metasync
