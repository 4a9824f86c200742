#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "aws/sdk.h"
#include "glue/address.h"
#include "http/transfer.h"

namespace metasync::catalog::glue {

using aws::Keys;
using aws::Sdk;
using aws::variable;

struct Request {
  Address address;
  Keys keys;
  std::vector<std::string> headers;
  std::string_view body;
  std::chrono::milliseconds connect_timeout;
  std::chrono::milliseconds timeout;
};

struct Reply {
  long status = 0;  // 0 if no whole reply came.
  std::string body;
  std::string error_type;  // The header that names an error.
  /// With no reply: why, to follow the URL in a sentence, and whether the server may have acted.
  std::string fault;
  bool was_sent = false;
  bool permanent = false;  // It is no use to try again.
};

/// Signs and posts requests, each at most once, and keeps connections open. Safe across threads.
class Http {
 public:
  [[nodiscard]] Reply post(const Request& request);

 private:
  http::Handle take_handle();

  std::mutex mutex_;
  std::vector<http::Handle> idle_;
};

/// The file of the authorities to trust for AWS, or "".
[[nodiscard]] std::string authorities();

/// A server's words on one line, cut short, and without the secrets that it may quote.
[[nodiscard]] std::string safe_quote(const std::string& words, const Keys& keys);

}  // namespace metasync::catalog::glue
