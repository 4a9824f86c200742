// Preloaded into metasync in the tests of stores. The cloud libraries fall back on public endpoints
// and metadata services, so this refuses every name and address but loopback's.

#include <cerrno>
#include <string_view>

#include <dlfcn.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

namespace {

bool leaves_loopback(const sockaddr* address) {
  if (address->sa_family == AF_INET) {
    const auto* ip4 = reinterpret_cast<const sockaddr_in*>(address);
    return ntohl(ip4->sin_addr.s_addr) != INADDR_LOOPBACK;
  }
  return address->sa_family == AF_INET6;
}

template <typename Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// The parameters have the names that the system's headers give them.
extern "C" int connect(int fd, const sockaddr* addr, socklen_t len) {
  if (leaves_loopback(addr)) {
    errno = ENETUNREACH;
    return -1;
  }
  return original<decltype(connect)>("connect")(fd, addr, len);
}

extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* req,
                           addrinfo** pai) {
  const std::string_view host = name == nullptr ? "localhost" : name;
  return host == "localhost" || host == "127.0.0.1"
             ? original<decltype(getaddrinfo)>("getaddrinfo")(name, service, req, pai)
             : EAI_NONAME;
}
