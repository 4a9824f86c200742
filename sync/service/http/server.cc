#include "service/http/server.h"

#include <cerrno>
#include <format>

#include <httplib.h>

#include "metasync/errors.h"
#include "service/http/routes.h"

namespace metasync::service {
namespace {

/// A connection holds a thread while it is open.
constexpr std::size_t kFewestThreads = 2;
constexpr std::size_t kMostThreads = 64;
constexpr std::size_t kMostWaiting = 1024;

void send(Response response, httplib::Response& out) {
  out.status = response.status;
  for (const auto& [name, value] : response.headers) {
    out.set_header(name, value);
  }
  out.set_content(std::move(response.body), std::string(response.type));
}

std::unique_ptr<httplib::Server> make_server(HttpServer& owner) {
  if (owner.access()->certificate() == nullptr) {
    return std::make_unique<httplib::Server>();
  }
  return std::make_unique<httplib::SSLServer>([&](void* context) {
    // Chosen for each connection, so that a reload needs no change to the shared context.
    const auto choose = [](SSL* connection, void* server) {
      const std::shared_ptr<Access> access = static_cast<HttpServer*>(server)->access();
      return access->certificate()->present_on(connection) ? 1 : 0;
    };
    SSL_CTX_set_cert_cb(static_cast<SSL_CTX*>(context), choose, &owner);
    return true;
  });
}

void configure(httplib::Server& server) {
  // The library's default lets a second process share the port, and take half the events.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.set_tcp_nodelay(true).set_keep_alive_timeout(1);
  server.new_task_queue = [] {
    return new httplib::ThreadPool(kFewestThreads, kMostThreads, kMostWaiting);
  };
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Content-Security-Policy",
                               "default-src 'self'; img-src data:; frame-ancestors 'none'; "
                               "base-uri 'none'; form-action 'none'"}});
  // Each route checks the size itself, since a reload may change the limit.
  server.set_payload_max_length(std::size_t{1} << 30U);
  server.set_exception_handler([](const auto& /*request*/, httplib::Response& out, const auto&) {
    send(error_response(500, "The request failed inside the service."), out);
  });
}

Response read_event(Service& service, const Access& access, const httplib::Request& request,
                    const httplib::ContentReader& read) {
  if (request.is_multipart_form_data()) {
    return error_response(400, "The event is a form. Send it as JSON.");
  }
  std::string body;
  const bool is_whole = read([&](const char* bytes, std::size_t size) {
    return body.append(bytes, size).size() <= access.max_body_bytes();
  });
  if (body.size() > access.max_body_bytes()) {
    return too_large(access);
  }
  return is_whole ? answer_event(service, std::move(body))
                  : error_response(400, "The event is cut off, or compressed. Send plain JSON.");
}

}  // namespace

HttpServer::HttpServer(const config::Listen& listen, std::shared_ptr<Access> access)
    : access_(std::move(access)), server_(make_server(*this)) {
  configure(*server_);
  const std::string host = listen.host.contains(':') ? "[" + listen.host + "]" : listen.host;
  errno = 0;
  const int port = listen.port == 0 ? server_->bind_to_any_port(listen.host) : listen.port;
  if (port < 0 || (listen.port != 0 && !server_->bind_to_port(listen.host, port))) {
    throw Error(
        std::format("Can't listen on {}:{}: {}. Give --listen another address.", host, listen.port,
                    errno == 0 ? "the host is unknown" : std::generic_category().message(errno)));
  }
  url_ = std::format("http{}://{}:{}", access_->certificate() == nullptr ? "" : "s", host, port);
}

HttpServer::~HttpServer() { stop(); }

void HttpServer::add_routes(Service& service) {
  server_->set_pre_routing_handler([&](const httplib::Request& in, httplib::Response& out) {
    const Request request{.method = in.method,
                          .path = in.path,
                          .callback_key = in.get_header_value("HUDI-CALLBACK-KEY"),
                          .authorization = in.get_header_value("Authorization"),
                          .content_length = in.get_header_value_u64("Content-Length")};
    std::optional<Response> response = answer(service, *access(), request);
    if (!response) {
      return httplib::Server::HandlerResponse::Unhandled;
    }
    send(*std::move(response), out);
    return httplib::Server::HandlerResponse::Handled;
  });
  server_->Post(std::string(kCommitsPath), [&](const httplib::Request& in, httplib::Response& out,
                                               const httplib::ContentReader& read) {
    send(read_event(service, *access(), in, read), out);
  });
}

void HttpServer::start(Service& service) {
  add_routes(service);
  listener_ = std::jthread([this] { server_->listen_after_bind(); });
  server_->wait_until_ready();
}

void HttpServer::stop() {
  if (listener_.joinable()) {
    server_->stop();
    listener_.join();
  }
}

std::shared_ptr<Access> HttpServer::access() const {
  const std::scoped_lock lock(mutex_);
  return access_;
}

void HttpServer::set_access(std::shared_ptr<Access> access) {
  const std::scoped_lock lock(mutex_);
  access_ = std::move(access);
}

}  // namespace metasync::service
