// Preloaded into the Java servers. Hive's metastore has no setting for its address and listens on
// every interface, so this makes every bind a bind to 127.0.0.1.

#include <cerrno>
#include <cstring>

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

// The parameters have the names that <sys/socket.h> gives them.
extern "C" int bind(int fd, const sockaddr* addr, socklen_t len) noexcept {
  sockaddr_in confined{};
  if (addr->sa_family == AF_INET6) {
    // The servers are started with java.net.preferIPv4Stack.
    errno = EAFNOSUPPORT;
    return -1;
  }
  if (addr->sa_family == AF_INET && len == sizeof confined) {
    std::memcpy(&confined, addr, len);
    confined.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    addr = reinterpret_cast<const sockaddr*>(&confined);
  }
  return static_cast<int>(syscall(SYS_bind, fd, addr, len));
}
