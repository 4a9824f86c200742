#include "storage/remote/http/s3_request.h"

#include <algorithm>
#include <format>
#include <spanstream>

namespace metasync::lake {

HttpReply send_signed(Connections& connections, HttpRequest request, const AwsRoute& route,
                      const aws::Keys& keys, std::string_view region, std::string_view service) {
  if (std::ranges::any_of(keys.id + keys.token, [](unsigned char c) { return c <= ' '; })) {
    throw Failure(Cause::denied, "the access key or session token holds a space or a line break");
  }
  if (!keys.token.empty()) {
    request.headers.push_back("X-Amz-Security-Token: " + keys.token);
  }
  request.set_up = [&](CURL* curl) {
    const auto set = [&](CURLoption option, const std::string& value) {
      if (!value.empty()) {
        curl_easy_setopt(curl, option, value.c_str());
      }
    };
    set(CURLOPT_AWS_SIGV4, keys.id.empty() ? "" : std::format("aws:amz:{}:{}", region, service));
    set(CURLOPT_USERNAME, keys.id);
    set(CURLOPT_PASSWORD, keys.secret);
    set(CURLOPT_CAINFO, route.authorities);
    set(CURLOPT_PROXY, route.proxy);
    set(CURLOPT_PROXYUSERNAME, route.proxy_user);
    set(CURLOPT_PROXYPASSWORD, route.proxy_password);
  };
  HttpReply reply = connections.send(request);
  if (reply.status >= 300) {
    reply.body = Access{.secrets = {keys.secret, keys.token}}.without_secrets(reply.body);
  }
  return reply;
}

AwsError::AwsError(const HttpReply& reply) : status(reply.status), region(reply.header) {
  pugi::xml_document document;
  document.load_buffer(reply.body.data(), reply.body.size());
  const pugi::xml_node error =
      (document.child("ErrorResponse").empty() ? document : document.child("ErrorResponse"))
          .child("Error");
  code = error.child_value("Code");
  message = error.child_value("Message");
  if (region.empty()) {
    region = error.child_value("Region");
  }
}

void AwsError::raise() const {
  const std::string words = code.empty() ? "" : std::format("{}: {}", code, message);
  if (code == "NoSuchBucket") {
    throw Failure(Cause::no_store, words);
  }
  if (code.contains("Expired") || code == "TokenRefreshRequired") {
    throw Failure(Cause::expired, words);
  }
  if (code == "InvalidToken" || code == "InvalidTokenId") {
    throw Failure(Cause::denied, words);
  }
  if (code.starts_with("SlowDown") || code.starts_with("Throttling") || code == "RequestTimeout") {
    throw PassingFailure(Cause::throttled, words);
  }
  fail_by_status(status, words);
}

pugi::xml_node parse_reply(pugi::xml_document& document, std::string& body, const char* root) {
  // A key may be all spaces, or hold a carriage return.
  constexpr unsigned kAsItIs =
      pugi::parse_escapes | pugi::parse_cdata | pugi::parse_ws_pcdata_single;
  if (!document.load_buffer_inplace(body.data(), body.size(), kAsItIs, pugi::encoding_utf8) ||
      !document.child(root)) {
    throw PassingFailure(Cause::cut_off, std::format("it holds no whole {}", root));
  }
  return document.child(root);
}

std::chrono::sys_time<std::chrono::milliseconds> parse_time(std::string_view text) {
  std::chrono::sys_time<std::chrono::nanoseconds> time;
  if (!(std::ispanstream(text) >> std::chrono::parse("%FT%T", time))) {
    throw Failure(Cause::unknown, std::format("{:?} in the reply is no time", text));
  }
  return std::chrono::floor<std::chrono::milliseconds>(time);
}

}  // namespace metasync::lake
