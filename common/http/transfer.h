#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <curl/curl.h>

namespace metasync::http {

inline constexpr std::size_t kLargestReplyMebibytes = 64;

using Handle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
[[nodiscard]] Handle new_handle();

struct Request {
  std::string url;
  std::span<const std::string> headers;
  const std::string_view* body = nullptr;  // Null for a GET.
  std::chrono::milliseconds connect_timeout;
  std::chrono::milliseconds timeout;
  std::uint64_t largest_reply = kLargestReplyMebibytes << 20U;
  bool may_resend = false;  // As libcurl does to log in, or when a kept connection has closed.
};

struct Transfer {
  CURLcode code = CURLE_OK;  // CURLE_WRITE_ERROR for a reply that is too large.
  std::string detail;        // libcurl's words for a failure.
  bool was_sent = false;     // So the server may have acted.
  int status = 0;            // 0 if no whole reply came.
  std::string body;
};

/// Sends the request with the options that `curl` has, and follows no redirect.
[[nodiscard]] Transfer perform(CURL* curl, const Request& request);

/// A header of the reply that `curl` last got, or "".
[[nodiscard]] std::string header(CURL* curl, const char* name);

/// Percent-encoded, but for letters, digits, "-._~" and the characters in `kept`.
[[nodiscard]] std::string escape(std::string_view text, std::string_view kept = "");

/// A server's words in quotes, cut short, and without the secrets that they may hold.
[[nodiscard]] std::string safe_quote(std::string words,
                                     std::initializer_list<std::string_view> secrets);

}  // namespace metasync::http
