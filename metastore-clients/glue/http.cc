#include "glue/http.h"

#include <algorithm>
#include <format>
#include <utility>

#include "aws/sdk.h"
#include "metasync/safe_text.h"
#include "metasync/system.h"

namespace metasync::catalog::glue {
namespace {

/// A connection that the server closes just as a write goes out leaves its outcome unknown.
constexpr long kLongestIdleSeconds = 4;

void explain(CURLcode code, std::string_view detail, const Request& request, Reply& reply) {
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      reply.fault = reply.was_sent
                        ? std::format("did not answer within {}.", request.timeout)
                        : std::format("could not be reached within {}.",
                                      std::min(request.connect_timeout, request.timeout));
      break;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      reply.fault =
          std::format("can't be trusted: {}. Name its authority's file in AWS_CA_BUNDLE.", detail);
      reply.permanent = true;
      break;
    case CURLE_WRITE_ERROR:
      reply.fault = std::format("sent a reply of over {} MiB.", http::kLargestReplyMebibytes);
      reply.permanent = true;
      break;
    default:
      reply.fault = reply.was_sent
                        ? "broke off the call."
                        : std::format("could not be reached: {}. Check the URL and the region.",
                                      redact(detail));
  }
}

void set_up(CURL* curl, const Request& request) {
  const std::string signing = std::format("aws:amz:{}:glue", request.address.region);
  curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, signing.c_str());
  curl_easy_setopt(curl, CURLOPT_USERNAME, request.keys.id.c_str());
  curl_easy_setopt(curl, CURLOPT_PASSWORD, request.keys.secret.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
  curl_easy_setopt(curl, CURLOPT_MAXAGE_CONN, kLongestIdleSeconds);
  if (const std::string file = authorities(); !file.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, file.c_str());
  }
}

}  // namespace

http::Handle Http::take_handle() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) {
    return http::new_handle();
  }
  http::Handle handle = std::move(idle_.back());
  idle_.pop_back();
  return handle;
}

Reply Http::post(const Request& request) {
  http::Handle handle = take_handle();
  CURL* curl = handle.get();
  std::vector<std::string> headers = request.headers;
  if (!request.keys.token.empty()) {
    headers.push_back("X-Amz-Security-Token: " + request.keys.token);
  }
  set_up(curl, request);
  http::Transfer transfer = http::perform(curl, {.url = request.address.url,
                                                 .headers = headers,
                                                 .body = &request.body,
                                                 .connect_timeout = request.connect_timeout,
                                                 .timeout = request.timeout});
  Reply reply{
      .status = transfer.status, .body = std::move(transfer.body), .was_sent = transfer.was_sent};
  if (transfer.code != CURLE_OK) {
    explain(transfer.code, transfer.detail, request, reply);
  } else {
    reply.error_type = http::header(curl, "x-amzn-ErrorType");
  }
  curl_easy_reset(curl);  // It keeps its connection, and forgets the keys.
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(handle));
  return reply;
}

std::string authorities() {
  const std::string named = variable("AWS_CA_BUNDLE");
  return named.empty() ? system_authorities() : named;
}

std::string safe_quote(const std::string& words, const Keys& keys) {
  // AWS answers a bad signature with the whole request, after the first line.
  return http::safe_quote(words.substr(0, words.find('\n')), {keys.secret, keys.token});
}

}  // namespace metasync::catalog::glue
