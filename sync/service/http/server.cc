#include "service/http/server.h"

#include <algorithm>
#include <array>
#include <format>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <poll.h>
#include <sys/resource.h>

#include "metasync/errors.h"
#include "metasync/text.h"
#include "service/http/connections.h"
#include "service/http/routes.h"

namespace metasync::service {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using Parser = http::request_parser<http::buffer_body>;

constexpr std::uint32_t kLongestHeader = 16 << 10;
/// A client has made progress when it has sent a whole header, or sent or taken this much.
constexpr std::size_t kChunk = 16 << 10;
constexpr std::chrono::seconds kLongestWait(30);
constexpr std::chrono::milliseconds kAcceptPause(50);
constexpr std::chrono::milliseconds kRepeatPause(100);

Connections::Limits limits() {
  // Half of the descriptors stay for the lake and the catalogs.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return {.count = std::min<std::size_t>(1024, files.rlim_cur / 2),
          .unsent_bytes = std::size_t{32} << 20U,
          .wait = kLongestWait};
}

/// What the connections share.
struct Context {
  std::shared_ptr<Access> access() {
    const std::scoped_lock lock(mutex);
    return latest_access;
  }

  std::mutex mutex;
  std::shared_ptr<Access> latest_access;
  Service* service = nullptr;
  std::optional<asio::ssl::context> tls;
  Connections connections{limits()};
  asio::io_context io{1};
  /// By Deferred::Kind.
  std::array<asio::thread_pool, 5> pools{asio::thread_pool(1), asio::thread_pool(2),
                                         asio::thread_pool(2), asio::thread_pool(kMostPlans),
                                         asio::thread_pool(2)};
};

Request request_in(const Parser& parser, const tcp::socket& socket) {
  const auto& header = parser.get();
  const std::string_view target = header.target();
  const std::size_t query = std::min(target.find('?'), target.size());
  return {.method = header.method_string(),
          .path = text::percent_decode(target.substr(0, query)),
          .query = std::string(target.substr(std::min(query + 1, target.size()))),
          .client = socket.remote_endpoint().address().to_string(),
          .host = header["Host"],
          .origin = header["Origin"],
          .fetch_site = header["Sec-Fetch-Site"],
          .fetch_mode = header["Sec-Fetch-Mode"],
          .callback_key = header["HUDI-CALLBACK-KEY"],
          .authorization = header["Authorization"],
          .content_type = header["Content-Type"],
          .content_length = parser.content_length().value_or(0)};
}

std::string header_of(const Response& response, bool keeps_alive) {
  std::string header = std::format(
      "HTTP/1.1 {} {}\r\n"
      "Connection: {}\r\n"
      "Content-Type: {}\r\n"
      "Content-Length: {}\r\n"
      "Cache-Control: no-store\r\n"
      "X-Content-Type-Options: nosniff\r\n"
      "Content-Security-Policy: default-src 'self'; img-src data:; frame-ancestors 'none'; "
      "base-uri 'none'; form-action 'none'\r\n",
      response.status,
      std::string_view(http::obsolete_reason(static_cast<http::status>(response.status))),
      keeps_alive ? "keep-alive" : "close", response.type, response.body.size());
  for (const auto& [name, value] : response.headers) {
    header += std::format("{}: {}\r\n", name, value);
  }
  return header + "\r\n";
}

Response malformed(const error_code& error) {
  return error_response(error == http::error::header_limit ? 431 : 400,
                        std::format("The request is not valid HTTP: {}.", error.message()));
}

awaitable<std::optional<Response>> make(const Deferred* deferred) {
  try {
    co_return deferred->make();
  } catch (const std::exception&) {
    co_return error_response(500, "The request failed inside the service.");
  }
}

/// One client. A connection that is closed or lost ends its coroutines with an exception.
class Connection {
 public:
  Connection(Context& context, tcp::socket socket)
      : context_(context), socket_(std::move(socket)), entry_(context.connections, [this] {
          error_code ignored;
          std::ignore = socket_.close(ignored);
        }) {}

  static awaitable<void> run(std::unique_ptr<Connection> self) {
    self->socket_.set_option(tcp::no_delay(true));
    if (self->context_.tls) {
      co_await self->shake_hands();
    }
    for (bool is_open = true; is_open;) {
      is_open = co_await self->answer_request();
    }
    co_await self->linger();
  }

 private:
  awaitable<void> shake_hands() {
    tls_.emplace(socket_, *context_.tls);
    // Chosen for each connection, so that a reload needs no change to the shared context.
    if (!context_.access()->certificate()->present_on(tls_->native_handle())) {
      throw Error("OpenSSL refused the certificate.");
    }
    co_await tls_->async_handshake(asio::ssl::stream_base::server, use_awaitable);
  }

  awaitable<std::size_t> read_some(asio::mutable_buffer bytes) {
    return tls_ ? tls_->async_read_some(bytes, use_awaitable)
                : socket_.async_read_some(bytes, use_awaitable);
  }

  awaitable<std::size_t> write_all(asio::const_buffer bytes) {
    return tls_ ? asio::async_write(*tls_, bytes, use_awaitable)
                : asio::async_write(socket_, bytes, use_awaitable);
  }

  awaitable<void> send(std::string bytes) {
    for (std::string_view rest = bytes; !rest.empty();) {
      entry_.await_client(bytes.size());
      const std::size_t sent = co_await write_all(asio::buffer(rest.substr(0, kChunk)));
      rest.remove_prefix(sent);
    }
    entry_.await_client();
  }

  /// Reads until the parser can take a step.
  awaitable<error_code> parse_some(Parser& parser) {
    while (true) {
      error_code error = http::error::need_more;
      if (buffer_.size() > 0) {
        buffer_.consume(parser.put(buffer_.data(), error));
      }
      if (error != http::error::need_more) {
        co_return error == http::error::need_buffer ? error_code() : error;
      }
      if (buffer_.size() > kLongestHeader) {
        co_return http::error::header_limit;
      }
      const std::size_t most = parser.is_header_done() ? kChunk : 1024;
      const std::size_t size = co_await read_some(buffer_.prepare(most));
      buffer_.commit(size);
    }
  }

  awaitable<Reply> read_event(Parser& parser, Access& access) {
    if (text::equal_ignoring_case(parser.get()["Expect"], "100-continue")) {
      co_await send("HTTP/1.1 100 Continue\r\n\r\n");
    }
    EventParser event;
    std::string part(kChunk, '\0');
    http::buffer_body::value_type& body = parser.get().body();
    for (std::size_t total = 0; !parser.is_done();) {
      body.data = part.data();
      body.size = part.size();
      const error_code error = co_await parse_some(parser);
      if (error) {
        co_return malformed(error);
      }
      const std::size_t size = part.size() - body.size;
      if (total % kChunk + size >= kChunk) {
        entry_.await_client();
      }
      total += size;
      if (total > access.max_body_bytes()) {
        co_return too_large(access);
      }
      event.add(std::string_view(part).substr(0, size));
    }
    co_return handle_commit_event(*context_.service, access, event.finish());
  }

  awaitable<Response> make_in_time(Deferred deferred) {
    entry_.await_service();
    const asio::any_io_executor pool =
        context_.pools.at(std::to_underlying(deferred.kind)).get_executor();
    while (true) {
      std::optional<Response> response =
          co_await asio::co_spawn(pool, make(&deferred), use_awaitable);
      if (response) {
        co_return *std::move(response);
      }
      asio::steady_timer timer(context_.io, kRepeatPause);
      co_await timer.async_wait(use_awaitable);
      if (pollfd client{.fd = socket_.native_handle(), .events = POLLRDHUP};
          poll(&client, 1, 0) > 0) {
        throw Error("The client has left.");
      }
    }
  }

  awaitable<Response> respond_to(Parser& parser) {
    while (!parser.is_header_done()) {
      const error_code error = co_await parse_some(parser);
      if (error) {
        co_return malformed(error);
      }
    }
    entry_.await_client();
    const std::shared_ptr<Access> access = context_.access();
    Reply reply = handle_request(*context_.service, *access, request_in(parser, socket_));
    if (std::holds_alternative<ReadBody>(reply)) {
      reply = co_await read_event(parser, *access);
    }
    if (auto* deferred = std::get_if<Deferred>(&reply)) {
      co_return co_await make_in_time(std::move(*deferred));
    }
    co_return std::get<Response>(std::move(reply));
  }

  /// Returns whether another may follow.
  awaitable<bool> answer_request() {
    Parser parser;
    parser.header_limit(kLongestHeader);
    parser.body_limit(boost::none);  // A reload may change ours.
    Response response = co_await respond_to(parser);
    const bool keeps_alive = parser.is_done() && parser.keep_alive();
    std::string bytes = header_of(response, keeps_alive);
    if (parser.get().method() != http::verb::head) {
      bytes += std::exchange(response.body, {});
    }
    co_await send(std::move(bytes));
    co_return keeps_alive;
  }

  /// Closing with bytes unread would reset the connection, and the client could lose our answer.
  awaitable<void> linger() {
    if (tls_) {
      error_code ignored;
      co_await tls_->async_shutdown(asio::redirect_error(use_awaitable, ignored));
    }
    socket_.shutdown(tcp::socket::shutdown_send);
    while (true) {
      co_await socket_.async_read_some(buffer_.prepare(kChunk), use_awaitable);
    }
  }

  Context& context_;
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  boost::beast::flat_buffer buffer_;
  Connections::Entry entry_;
};

}  // namespace

class HttpServer::Listener {
 public:
  explicit Listener(std::shared_ptr<Access> access) {
    if (access->certificate() != nullptr) {
      SSL_CTX* tls = context_.tls.emplace(asio::ssl::context::tls_server).native_handle();
      SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    }
    set_access(std::move(access));
  }

  /// Returns the port. Throws boost::system::system_error.
  int bind(const config::Listen& listen) {
    const auto addresses =
        tcp::resolver(context_.io)
            .resolve(listen.host, std::to_string(listen.port), tcp::resolver::passive);
    error_code error;
    for (const auto& address : addresses) {
      try {
        bind(address.endpoint());
        return acceptor_.local_endpoint().port();
      } catch (const boost::system::system_error& failure) {
        error = failure.code();
      }
    }
    throw boost::system::system_error(error);
  }

  void start(Service& service) {
    context_.service = &service;
    asio::co_spawn(executor(), accept(), asio::detached);
    asio::co_spawn(executor(), close_overdue(), asio::detached);
    thread_ = std::jthread([this] { context_.io.run(); });
  }

  void stop() {
    context_.io.stop();
    thread_ = {};
    for (asio::thread_pool& pool : context_.pools) {
      pool.stop();
      pool.join();
    }
  }

  void set_access(std::shared_ptr<Access> access) {
    const std::scoped_lock lock(context_.mutex);
    context_.latest_access = std::move(access);
  }

 private:
  asio::any_io_executor executor() { return context_.io.get_executor(); }

  void bind(const tcp::endpoint& address) {
    acceptor_ = tcp::acceptor(context_.io, address.protocol());
    acceptor_.set_option(tcp::acceptor::reuse_address(true));
    if (address.protocol() == tcp::v6()) {
      acceptor_.set_option(asio::ip::v6_only(false));
    }
    acceptor_.bind(address);
    acceptor_.listen();
  }

  awaitable<void> pause(std::chrono::milliseconds time) {
    asio::steady_timer timer(context_.io, time);
    co_await timer.async_wait(use_awaitable);
  }

  awaitable<void> accept() {
    while (true) {
      error_code error;
      tcp::socket socket(context_.io);
      co_await acceptor_.async_accept(socket, asio::redirect_error(use_awaitable, error));
      if (error) {
        co_await pause(kAcceptPause);  // The process may be out of descriptors.
      } else {
        asio::co_spawn(executor(),
                       Connection::run(std::make_unique<Connection>(context_, std::move(socket))),
                       asio::detached);
      }
    }
  }

  awaitable<void> close_overdue() {
    while (true) {
      co_await pause(kLongestWait / 6);
      context_.connections.close_overdue(Clock::now());
    }
  }

  Context context_;
  tcp::acceptor acceptor_{context_.io};
  std::jthread thread_;
};

HttpServer::HttpServer(const config::Listen& listen, std::shared_ptr<Access> access) {
  const std::string_view scheme = access->certificate() == nullptr ? "http" : "https";
  const std::string host = listen.host.contains(':') ? "[" + listen.host + "]" : listen.host;
  listener_ = std::make_unique<Listener>(std::move(access));
  try {
    url_ = std::format("{}://{}:{}", scheme, host, listener_->bind(listen));
  } catch (const boost::system::system_error& error) {
    throw Error(std::format("Can't listen on {}:{}: {}. Give --listen another address.", host,
                            listen.port, error.code().message()));
  }
}

HttpServer::~HttpServer() { stop(); }

void HttpServer::start(Service& service) { listener_->start(service); }

void HttpServer::stop() { listener_->stop(); }

void HttpServer::set_access(std::shared_ptr<Access> access) {
  listener_->set_access(std::move(access));
}

}  // namespace metasync::service
