#pragma once

#include <functional>
#include <memory>
#include <string>

#include <thrift/transport/TTransport.h>

#include "transport/address.h"

namespace metasync::catalog {

/// Where Thrift calls are posted.
struct HttpTarget {
  Address address;
  std::string path;                      // With its leading slash.
  std::function<std::string()> headers;  // For one request. Each line ends in CRLF.
  std::function<std::string()> login_remedy;
  std::string path_setting;  // What to check if the path is wrong.
};

/// Thrift over HTTP, on `socket`. A call that the server turns away unread throws ConnectionError.
[[nodiscard]] std::shared_ptr<apache::thrift::transport::TTransport> http_stream(
    const std::shared_ptr<apache::thrift::transport::TTransport>& socket, HttpTarget target);

/// A line break would start another header.
[[nodiscard]] bool is_header_text(std::string_view text);

}  // namespace metasync::catalog
