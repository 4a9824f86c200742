#include "http/transfer.h"

#include <algorithm>
#include <array>
#include <format>
#include <new>
#include <ranges>
#include <utility>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "metasync/text.h"

namespace metasync::http {
namespace {

using Headers = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

struct Sink {
  std::string& body;
  std::uint64_t limit;
};

std::size_t keep(const char* bytes, std::size_t /*one*/, std::size_t size, void* target) {
  const Sink& sink = *static_cast<Sink*>(target);
  if (sink.body.size() + size > sink.limit) {
    return CURL_WRITEFUNC_ERROR;
  }
  sink.body.append(bytes, size);
  return size;
}

/// When a kept connection breaks, curl would send the request again on a new one.
int allow_once(void* target, char* /*server*/, char* /*local*/, int /*port*/, int /*local_port*/) {
  return std::exchange(static_cast<Transfer*>(target)->was_sent, true) ? CURL_PREREQFUNC_ABORT
                                                                       : CURL_PREREQFUNC_OK;
}

Headers list_of(std::span<const std::string> lines) {
  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  for (const std::string& line : lines) {
    list = curl_slist_append(list, line.c_str());
  }
  return {list, curl_slist_free_all};
}

void set_up(CURL* curl, const Request& request) {
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  if (request.body == nullptr) {
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  } else {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t{std::ssize(*request.body)});
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body->begin());
  }
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "metasync");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_SSLVERSION, CURL_SSLVERSION_TLSv1_2);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, long{request.connect_timeout.count()});
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::max(long{request.timeout.count()}, 1L));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep);
  curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, request.may_resend ? nullptr : allow_once);
}

}  // namespace

Handle new_handle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  Handle handle(started == CURLE_OK ? curl_easy_init() : nullptr, curl_easy_cleanup);
  if (!handle) {
    throw std::bad_alloc();
  }
  return handle;
}

Transfer perform(CURL* curl, const Request& request) {
  Transfer transfer;
  std::array<char, CURL_ERROR_SIZE> detail{};
  const Headers headers = list_of(request.headers);
  set_up(curl, request);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  Sink sink{transfer.body, request.largest_reply};
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &sink);
  curl_easy_setopt(curl, CURLOPT_PREREQDATA, &transfer);
  transfer.code = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, static_cast<curl_slist*>(nullptr));
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));
  if (transfer.code == CURLE_OK) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    transfer.status = static_cast<int>(status);
  } else {
    transfer.detail = detail.front() == '\0' ? curl_easy_strerror(transfer.code) : detail.data();
  }
  return transfer;
}

std::string header(CURL* curl, const char* name) {
  curl_header* found = nullptr;
  return curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

std::string escape(std::string_view text, std::string_view kept) {
  using boost::urls::grammar::lut_chars;
  return boost::urls::encode(text,
                             boost::urls::unreserved_chars + lut_chars(std::string(kept).c_str()));
}

std::string safe_quote(std::string words, std::initializer_list<std::string_view> secrets) {
  constexpr std::size_t kShown = 400;
  for (const std::string_view secret : secrets) {
    if (!secret.empty()) {
      words = words | std::views::split(secret) | std::views::join_with(std::string_view("***")) |
              std::ranges::to<std::string>();
    }
  }
  const std::string_view shown = text::utf16_prefix(words, kShown);
  return std::format("{:?}{}", shown, shown.size() < words.size() ? "..." : "");
}

}  // namespace metasync::http
