#include "storage/remote/http/connections.h"

#include <algorithm>
#include <format>
#include <optional>
#include <thread>

#include "metasync/backoff.h"
#include "metasync/system.h"

namespace metasync::lake {
namespace {

using std::chrono::milliseconds;

constexpr std::chrono::seconds kConnectTime(10);
constexpr long kSilenceSeconds = 30;
constexpr std::chrono::hours kLongestTransfer(1);

[[noreturn]] void fail(const http::Transfer& transfer) {
  switch (transfer.code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      throw Failure(Cause::untrusted, transfer.detail);
    case CURLE_AUTH_ERROR:
    case CURLE_LOGIN_DENIED:
      throw Failure(Cause::denied, transfer.detail);
    case CURLE_WRITE_ERROR:
      throw Failure(Cause::unknown, "the reply is too large");
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
      throw Failure(Cause::unreachable, transfer.detail);
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_OPERATION_TIMEDOUT:
      throw PassingFailure(Cause::unreachable, transfer.detail);
    default:
      throw PassingFailure(Cause::cut_off, transfer.detail);
  }
}

}  // namespace

HttpReply Connections::send(const HttpRequest& request) {
  static const std::string authorities = system_authorities();
  http::Handle handle(nullptr, nullptr);
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    handle = std::move(idle_.back());
    idle_.pop_back();
  } else {
    handle = http::new_handle();
  }
  CURL* curl = handle.get();
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
  // A proxy in the environment is meant for the internet, and Hadoop's clients ignore it too.
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kSilenceSeconds);
  if (!authorities.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, authorities.c_str());
  }
  if (request.set_up) {
    request.set_up(curl);
  }
  http::Request sent{.url = request.url,
                     .headers = request.headers,
                     .body = request.body,
                     .connect_timeout = kConnectTime,
                     .timeout = kLongestTransfer,
                     .may_resend = true};
  sent.largest_reply = std::max(sent.largest_reply, request.content_bytes);
  http::Transfer transfer = http::perform(curl, sent);
  if (transfer.code != CURLE_OK) {
    fail(transfer);
  }
  HttpReply reply{
      .status = transfer.status,
      .body = std::move(transfer.body),
      .header = request.wanted_header == nullptr ? "" : http::header(curl, request.wanted_header)};
  curl_easy_reset(curl);  // It keeps its connections, and forgets the credentials.
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(handle));
  return reply;
}

void with_retries(milliseconds limit, const std::function<void()>& attempt) {
  std::optional<std::chrono::steady_clock::time_point> first_failure;
  for (int failures = 1;; ++failures) {
    try {
      attempt();
      return;
    } catch (const PassingFailure&) {
      const auto now = std::chrono::steady_clock::now();
      first_failure = first_failure.value_or(now);
      if (now - *first_failure >= limit) {
        throw;
      }
    }
    const milliseconds most =
        backoff(failures, std::min(limit, milliseconds(3200)), milliseconds(100));
    std::this_thread::sleep_for(most - random_up_to(most / 2));
  }
}

void fail_by_status(int status, const std::string& words) {
  const std::string detail =
      std::format("HTTP status {}{}{}", status, words.empty() ? "" : ", ", words);
  if (status == 401 || status == 403 || status == 407) {
    throw Failure(Cause::denied, detail);
  }
  if (status == 429 || status == 503) {
    throw PassingFailure(Cause::throttled, detail);
  }
  if (status == 408 || status == 500 || status == 502 || status == 504) {
    throw PassingFailure(Cause::unknown, detail);
  }
  throw Failure(Cause::unknown, detail);
}

}  // namespace metasync::lake
