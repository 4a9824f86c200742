#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "http/transfer.h"
#include "storage/remote/failure.h"

namespace metasync::lake {

struct HttpRequest {
  std::string url;
  std::vector<std::string> headers;
  const std::string_view* body = nullptr;  // Null for a GET.
  std::uint64_t content_bytes = 0;         // Of a file, which may be more than any other reply.
  std::function<void(CURL*)> set_up;       // Sets further options.
  const char* wanted_header = nullptr;
};

struct HttpReply {
  int status = 0;
  std::string body;
  std::string header;  // The wanted one.
};

/// The connections to one store, which stay open. Safe to share between threads.
class Connections {
 public:
  /// Throws Failure unless a whole reply comes. It follows no redirect.
  [[nodiscard]] HttpReply send(const HttpRequest& request);

 private:
  std::mutex mutex_;
  std::vector<http::Handle> idle_;
};

/// A failure of the server's that the same request may not meet again.
class PassingFailure : public Failure {
 public:
  using Failure::Failure;
};

/// Repeats `attempt` while it throws PassingFailure, after pauses that double, for up to `limit`.
void with_retries(std::chrono::milliseconds limit, const std::function<void()>& attempt);

/// Throws what a status means when the reply says nothing more telling.
[[noreturn]] void fail_by_status(int status, const std::string& words);

}  // namespace metasync::lake
