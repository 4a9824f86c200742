#include "metasync/system.h"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>

#include <pwd.h>
#include <unistd.h>

namespace metasync {

std::string process_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

std::vector<std::string> process_variable_names() {
  std::vector<std::string> names;
  for (char* const* entry = environ; *entry != nullptr; entry = std::next(entry)) {
    const std::string_view text(*entry);
    names.emplace_back(text.substr(0, text.find('=')));
  }
  return names;
}

std::expected<std::string, std::error_code> read_file(const std::string& path, std::size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 16384> block{}; file && bytes.size() <= limit;) {
    file.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (bytes.size() > limit || !file.eof()) {
    return std::unexpected(
        std::error_code(bytes.size() > limit ? EFBIG : errno, std::generic_category()));
  }
  return bytes;
}

std::int64_t seconds_now() { return std::time(nullptr); }

std::string login_name() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> strings{};
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
  const std::string name = found != nullptr ? found->pw_name : process_variable("USER");
  return name.empty() ? std::to_string(geteuid()) : name;
}

std::string system_authorities() {
  for (const std::string& bundle : std::array<std::string, 4>{
           process_variable("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt",
           "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (std::error_code error; std::filesystem::exists(bundle, error)) {
      return bundle;
    }
  }
  return "";
}

}  // namespace metasync
