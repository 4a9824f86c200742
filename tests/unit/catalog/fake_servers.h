#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "metasync/catalog/connect.h"

namespace metasync::test {

/// Listens on a free loopback port, and runs `serve` on a thread for each connection.
class FakeServer {
 public:
  using Serve = std::function<void(int socket)>;

  /// With no `serve`, the port refuses connections.
  explicit FakeServer(Serve serve);
  ~FakeServer();

  [[nodiscard]] std::string uri() const;
  [[nodiscard]] int connections() const { return connections_; }
  /// Ends every connection, as a restart would.
  void hang_up();
  /// Whether every connection so far ends within a few seconds.
  [[nodiscard]] bool becomes_idle();

 private:
  void accept_all();

  Serve serve_;
  int listener_;
  std::atomic<int> connections_ = 0;
  std::atomic<int> serving_ = 0;
  std::mutex mutex_;
  std::vector<int> sockets_;
  std::list<std::jthread> threads_;
  std::jthread acceptor_;
};

/// Returns once the client has closed the connection.
void wait_for_close(int socket);
/// False if the client has gone.
bool send_bytes(int socket, const std::string& bytes);
/// Waits for a request, sends `reply` and hangs up.
[[nodiscard]] FakeServer::Serve always_replies(const std::string& reply);

/// Speaks the binary protocol, and notes each call. It knows nothing of our declarations.
class FakeMetastore {
 public:
  struct Call {
    std::string name;
    std::string arguments;  // One struct, as it was sent.
    int socket = 0;
  };
  /// Gives the bytes to send, "" to hang up, or nullopt for a success with nothing in it.
  /// It is not asked about set_ugi.
  using Answer = std::function<std::optional<std::string>(const Call&)>;

  explicit FakeMetastore(Answer answer = {});

  [[nodiscard]] std::string uri() const { return server_.uri(); }
  [[nodiscard]] FakeServer& server() { return server_; }
  [[nodiscard]] std::vector<std::string> calls();
  /// Of the latest call with this name.
  [[nodiscard]] std::string arguments(const std::string& name);

 private:
  void serve(int socket);

  Answer answer_;
  std::mutex mutex_;
  std::vector<Call> calls_;
  FakeServer server_;
};

/// An endpoint that retries twice, almost at once.
[[nodiscard]] catalog::Endpoint endpoint_for(std::vector<std::string> uris);

/// Pieces of the binary protocol.
namespace bytes {

[[nodiscard]] std::string number(std::int64_t value, int width);
[[nodiscard]] std::string text(const std::string& value);
[[nodiscard]] std::string field(int type, int id, const std::string& value);
[[nodiscard]] std::string text_field(int id, const std::string& value);
/// A field that holds a struct with these fields.
[[nodiscard]] std::string struct_field(int id, const std::string& fields);
[[nodiscard]] std::string list_field(int id, int item_type, int size, const std::string& items);
/// A whole reply to `call`. Type 3 is an error from Thrift itself.
[[nodiscard]] std::string message(const std::string& call, const std::string& fields, int type = 2);

inline constexpr int kBool = 2;
inline constexpr int kByte = 3;
inline constexpr int kDouble = 4;
inline constexpr int kShort = 6;
inline constexpr int kInt = 8;
inline constexpr int kLong = 10;
inline constexpr int kText = 11;
inline constexpr int kStruct = 12;
inline constexpr int kMap = 13;

}  // namespace bytes
}  // namespace metasync::test
