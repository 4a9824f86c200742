#include "unit/catalog/fake_servers.h"

#include <array>
#include <system_error>

#include <netinet/in.h>
#include <sys/socket.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TFDTransport.h>
#include <unistd.h>

#include "opaque_types.h"

namespace metasync::test {
namespace {

namespace thrift = apache::thrift;

std::string to_bytes(const wire::Opaque& value) {
  const auto buffer = std::make_shared<thrift::transport::TMemoryBuffer>();
  thrift::protocol::TBinaryProtocol out(buffer);
  value.write(&out);
  return buffer->getBufferAsString();
}

std::string empty_success(const std::string& call) {
  if (call == "set_ugi" || call == "get_partition_names") {
    return bytes::message(call, bytes::list_field(0, bytes::kText, 0, ""));
  }
  if (call == "get_partitions_by_names") {
    return bytes::message(call, bytes::list_field(0, bytes::kStruct, 0, ""));
  }
  return bytes::message(call, bytes::struct_field(0, bytes::struct_field(1, "")));
}

}  // namespace

FakeServer::FakeServer(Serve serve)
    : serve_(std::move(serve)), listener_(::socket(AF_INET, SOCK_STREAM, 0)) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (::bind(listener_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
    throw std::system_error(errno, std::generic_category(), "bind");
  }
  if (serve_) {
    ::listen(listener_, SOMAXCONN);
    acceptor_ = std::jthread([this] { accept_all(); });
  }
}

FakeServer::~FakeServer() {
  ::shutdown(listener_, SHUT_RDWR);
  acceptor_ = {};
  hang_up();
  threads_.clear();
  for (const int socket : sockets_) {
    ::close(socket);
  }
  ::close(listener_);
}

std::string FakeServer::uri() const {
  sockaddr_in address{};
  socklen_t size = sizeof(address);
  ::getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
  return "thrift://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
}

void FakeServer::accept_all() {
  for (int socket = 0; (socket = ::accept(listener_, nullptr, nullptr)) >= 0;) {
    const std::scoped_lock lock(mutex_);
    ++connections_;
    ++serving_;
    sockets_.push_back(socket);
    threads_.emplace_back([this, socket] {
      serve_(socket);
      ::shutdown(socket, SHUT_RDWR);
      --serving_;
    });
  }
}

void FakeServer::hang_up() {
  const std::scoped_lock lock(mutex_);
  for (const int socket : sockets_) {
    ::shutdown(socket, SHUT_RDWR);
  }
}

bool FakeServer::becomes_idle() {
  for (int i = 0; i < 1000 && serving_ > 0; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return serving_ == 0;
}

void wait_for_close(int socket) {
  std::array<char, 4096> buffer{};
  while (::recv(socket, buffer.data(), buffer.size(), 0) > 0) {
  }
}

bool send_bytes(int socket, const std::string& bytes) {
  return ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

FakeServer::Serve always_replies(const std::string& reply) {
  return [reply](int socket) {
    std::array<char, 4096> request{};
    ::recv(socket, request.data(), request.size(), 0);
    send_bytes(socket, reply);
  };
}

FakeMetastore::FakeMetastore(Answer answer)
    : answer_(std::move(answer)), server_([this](int socket) { serve(socket); }) {}

std::vector<std::string> FakeMetastore::calls() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(calls_.size());
  for (const Call& call : calls_) {
    names.push_back(call.name);
  }
  return names;
}

std::string FakeMetastore::arguments(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  std::string latest;
  for (const Call& call : calls_) {
    latest = call.name == name ? call.arguments : latest;
  }
  return latest;
}

void FakeMetastore::serve(int socket) {
  thrift::protocol::TBinaryProtocol in(std::make_shared<thrift::transport::TBufferedTransport>(
      std::make_shared<thrift::transport::TFDTransport>(socket)));
  for (bool open = true; open;) {
    Call call{.socket = socket};
    try {
      auto type = thrift::protocol::T_CALL;
      std::int32_t sequence = 0;
      in.readMessageBegin(call.name, type, sequence);
      wire::Opaque arguments;
      arguments.read(&in);
      call.arguments = to_bytes(arguments);
    } catch (const thrift::TException&) {
      return;
    }
    {
      const std::scoped_lock lock(mutex_);
      calls_.push_back(call);
    }
    const auto given = answer_ && call.name != "set_ugi" ? answer_(call) : std::nullopt;
    const std::string reply = given.value_or(empty_success(call.name));
    open = !reply.empty() && send_bytes(socket, reply);
  }
}

catalog::Endpoint endpoint_for(std::vector<std::string> uris) {
  return {
      .metastore_uris = std::move(uris), .retries = 2, .first_pause = std::chrono::milliseconds(1)};
}

namespace bytes {

std::string number(std::int64_t value, int width) {
  std::string result;
  while (width-- > 0) {
    result += static_cast<char>(value >> (8 * width));
  }
  return result;
}

std::string text(const std::string& value) { return number(std::ssize(value), 4) + value; }

std::string field(int type, int id, const std::string& value) {
  return number(type, 1) + number(id, 2) + value;
}

std::string text_field(int id, const std::string& value) { return field(kText, id, text(value)); }

std::string struct_field(int id, const std::string& fields) {
  return field(kStruct, id, fields + '\0');
}

std::string list_field(int id, int item_type, int size, const std::string& items) {
  return field(thrift::protocol::T_LIST, id, number(item_type, 1) + number(size, 4) + items);
}

std::string message(const std::string& call, const std::string& fields, int type) {
  return number(0x8001, 2) + number(type, 2) + text(call) + number(0, 4) + fields + '\0';
}

}  // namespace bytes
}  // namespace metasync::test
