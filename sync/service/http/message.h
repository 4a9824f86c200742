#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace metasync::service {

/// A request, up to its body. A header that was not sent is empty.
struct Request {
  std::string method;
  std::string path;
  std::string query;   // Still encoded.
  std::string client;  // Its address.
  std::string host;
  std::string origin;
  std::string fetch_site;  // Sec-Fetch-Site.
  std::string fetch_mode;  // Sec-Fetch-Mode.
  std::string callback_key;
  std::string authorization;
  std::string content_type;
  std::uint64_t content_length = 0;

  /// The last value of a parameter of the query.
  [[nodiscard]] std::optional<std::string> parameter(std::string_view name) const;
  /// Throws ConfigError if the query has any other parameter, as a misspelt one would be ignored.
  void expect_only(std::initializer_list<std::string_view> names) const;
};

struct Response {
  int status = 200;
  std::string body;
  std::string_view type = "application/json";
  std::map<std::string, std::string> headers;
};

}  // namespace metasync::service
