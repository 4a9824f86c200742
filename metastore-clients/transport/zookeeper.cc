// Four requests of ZooKeeper's protocol. Its own C client is not packaged for conda.

#include "transport/zookeeper.h"

#include <algorithm>
#include <format>
#include <optional>
#include <random>

#include "core/connection_error.h"
#include "metasync/errors.h"
#include "metasync/location.h"
#include "metasync/text.h"
#include "security/stream.h"
#include "transport/channel.h"
#include "transport/diagnosis.h"

namespace metasync::catalog {
namespace {

using security::to_big_endian;

// Requests and errors, by their numbers on the wire.
constexpr std::int32_t kGetData = 4;
constexpr std::int32_t kGetChildren = 8;
constexpr std::int32_t kClose = -11;
constexpr std::int32_t kNoNode = -101;
constexpr std::int32_t kNoAuth = -102;

constexpr std::uint32_t kLargestReply = 4U << 20U;
constexpr std::int32_t kSessionMilliseconds = 30'000;
constexpr std::int32_t kMostChildren = 1000;

[[noreturn]] void fail_as_foreign() {
  throw ConnectionError({.cause = "is no ZooKeeper, or wants TLS. Its port is usually 2181."});
}

std::string number(std::int32_t value) { return to_big_endian(static_cast<std::uint32_t>(value)); }
std::string sized(std::string_view bytes) { return to_big_endian(bytes.size()).append(bytes); }

class Reply {
 public:
  explicit Reply(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string take(std::size_t size) {
    if (size > bytes_.size() - at_) {
      fail_as_foreign();
    }
    return bytes_.substr(std::exchange(at_, at_ + size), size);
  }
  std::int32_t number() { return static_cast<std::int32_t>(security::from_big_endian(take(4))); }
  /// A size of -1 stands for null.
  std::string sized() { return take(static_cast<std::size_t>(std::max(number(), 0))); }

 private:
  std::string bytes_;
  std::size_t at_ = 0;
};

class ZooKeeperSession {
 public:
  ZooKeeperSession(const Address& server, const Endpoint& endpoint)
      : channel_(server, {.connect_timeout = endpoint.connect_timeout}, nullptr) {
    channel_.begin_call(endpoint.connect_timeout);  // For all of its few requests.
  }

  /// The protocol's version, the last change seen, a timeout, and no session or password yet.
  void open() {
    exchange(number(0) + std::string(8, '\0') + number(kSessionMilliseconds) +
             std::string(8, '\0') + sized(std::string(16, '\0')));
  }

  std::vector<std::string> read_children(const std::string& path) {
    std::vector<std::string> contents;
    if (std::optional<Reply> names = read(kGetChildren, path)) {
      for (std::int32_t left = std::min(names->number(), kMostChildren); left > 0; --left) {
        // A server may leave meanwhile.
        if (std::optional<Reply> child = read(kGetData, join_path(path, names->sized()))) {
          contents.push_back(child->sized());
        }
      }
    }
    exchange(number(++requests_) + number(kClose));
    std::erase(contents, "");  // Such as the node of a lock.
    return contents;
  }

 private:
  Reply exchange(const std::string& request) {
    security::send(*channel_.socket(), sized(request));
    const std::uint32_t size = security::from_big_endian(security::receive(*channel_.socket(), 4));
    if (size > kLargestReply) {
      fail_as_foreign();
    }
    return Reply(security::receive(*channel_.socket(), size));
  }

  /// Nullopt if there is no such node. The last byte asks for no watch.
  std::optional<Reply> read(std::int32_t request, const std::string& path) {
    Reply reply = exchange(number(++requests_) + number(request) + sized(path) + '\0');
    std::ignore = reply.take(12);  // The request's number, and the last change.
    const std::int32_t error = reply.number();
    if (error == kNoAuth) {
      fail_permanently(std::format(
          "wants a login to read {:?}, and metasync has none. Name the servers directly.", path));
    }
    if (error != 0 && error != kNoNode) {
      throw ConnectionError({.cause = std::format("gave the error {} for {:?}.", error, path)});
    }
    return error == 0 ? std::optional(std::move(reply)) : std::nullopt;
  }

  Channel channel_;
  std::int32_t requests_ = 0;
};

std::vector<std::string> read_from(const Address& server, const std::string& path,
                                   const Endpoint& endpoint) {
  std::optional<ZooKeeperSession> session;
  try {
    session.emplace(server, endpoint).open();
    return session->read_children(path);
  } catch (const apache::thrift::TException& error) {
    throw ConnectionError(session ? call_fault(error, endpoint.connect_timeout)
                                  : connect_fault(error, endpoint.connect_timeout, "ZooKeeper",
                                                  "ZooKeeper's address"));
  }
}

}  // namespace

ZooKeeperNode ZooKeeperNode::parse(std::string_view quorum, std::string_view name, int default_port,
                                   std::string_view setting) {
  const std::size_t slash = std::min(quorum.find('/'), quorum.size());
  ZooKeeperNode node{.path = Location(std::format("/{}/{}", quorum.substr(slash), name)).path()};
  for (const std::string& server : text::split_list(quorum.substr(0, slash))) {
    auto address = parse_authority(server, default_port);
    if (!address) {
      node.quorum.clear();
      break;
    }
    node.quorum.push_back(*std::move(address));
  }
  if (node.quorum.empty()) {
    throw ConfigError(std::format(
        "{} has no valid list of ZooKeeper's servers. Write it as HOST:2181,HOST:2181.", setting));
  }
  return node;
}

std::string ZooKeeperNode::text() const {
  std::vector<std::string> servers;
  std::ranges::transform(quorum, std::back_inserter(servers), &Address::authority);
  return "ZooKeeper at " + text::join(servers, ",");
}

std::vector<std::string> ZooKeeperNode::read_children(const Endpoint& endpoint) const {
  Fault fault;
  for (const Address& server : quorum) {
    try {
      std::vector<std::string> contents = read_from(server, path, endpoint);
      std::ranges::shuffle(contents, std::random_device());
      if (!contents.empty()) {
        return contents;
      }
      fault = {
          std::format("lists no server under {:?}. Check the namespace, and that one runs.", path)};
      break;
    } catch (const ConnectionError& failure) {
      fault = failure.fault();
    }
  }
  throw ConnectionError(fault);
}

}  // namespace metasync::catalog
