#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "service/http/access.h"
#include "service/service.h"

namespace httplib {
class Server;
}

namespace metasync::service {

/// The routes on a port, by HTTPS if `access` has a certificate.
class HttpServer {
 public:
  /// Takes the port, and answers nothing yet. Throws Error.
  HttpServer(const config::Listen& listen, std::shared_ptr<Access> access);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  /// Answers on threads of its own until `stop`, which `service` must outlive.
  void start(Service& service);
  void stop();

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] std::shared_ptr<Access> access() const;
  /// It must have a certificate if the first one had.
  void set_access(std::shared_ptr<Access> access);

 private:
  void add_routes(Service& service);

  mutable std::mutex mutex_;
  std::shared_ptr<Access> access_;
  std::unique_ptr<httplib::Server> server_;
  std::string url_;
  std::jthread listener_;
};

}  // namespace metasync::service
