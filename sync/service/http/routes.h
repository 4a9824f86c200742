#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "service/http/access.h"
#include "service/service.h"

namespace metasync::service {

inline constexpr std::string_view kCommitsPath = "/v1/commits";

/// A request, up to its body.
struct Request {
  std::string method;
  std::string path;
  std::string callback_key;
  std::string authorization;
  std::uint64_t content_length = 0;
};

struct Response {
  int status = 200;
  std::string body;
  std::string_view type = "application/json";
  std::map<std::string, std::string> headers;
};

/// Nullopt for a commit event that may come in: its body goes to `answer_event`.
[[nodiscard]] std::optional<Response> answer(Service& service, Access& access,
                                             const Request& request);
[[nodiscard]] Response answer_event(Service& service, std::string body);

[[nodiscard]] Response error_response(int status, std::string_view message);
[[nodiscard]] Response too_large(const Access& access);

}  // namespace metasync::service
