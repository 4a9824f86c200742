#include "security/file.h"

#include <cerrno>
#include <filesystem>
#include <format>
#include <fstream>

#include "metasync/errors.h"

namespace metasync::catalog::security {

std::string read_file(std::string_view role, const std::string& path) {
  constexpr std::uintmax_t kMaxBytes = 16U << 20U;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);  // Fails for a pipe.
  if (!error && size > kMaxBytes) {
    error = std::make_error_code(std::errc::file_too_large);
  }
  if (!error) {
    std::string bytes(size, '\0');
    errno = EIO;
    if (std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
      return bytes;
    }
    error = {errno, std::generic_category()};
  }
  throw ConfigError(std::format("The {} {:?} can't be read: {}. Check its path and permissions.",
                                role, path, error.message()));
}

}  // namespace metasync::catalog::security
