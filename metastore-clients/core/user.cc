#include "core/user.h"

#include <array>

#include <pwd.h>
#include <unistd.h>

namespace metasync::catalog {

std::string acting_user(const Endpoint& endpoint) {
  if (!endpoint.hadoop_user.empty()) {
    return endpoint.hadoop_user;
  }
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  ::getpwuid_r(::geteuid(), &entry, buffer.data(), buffer.size(), &found);
  // In a container, the user may have no name.
  return found != nullptr ? found->pw_name : "metasync";
}

}  // namespace metasync::catalog
