#include "service/webhook/module.h"

#include <array>
#include <format>

#include "http/transfer.h"
#include "metasync/module.h"
#include "metasync/system.h"

METASYNC_MODULE_ENTRY metasync::service::webhook::Post metasync_post_webhook;

void metasync_post_webhook(const std::string& url, const std::string& body, std::string& failure) {
  namespace http = metasync::http;
  constexpr std::chrono::seconds kTimeout(5);
  const http::Handle curl = http::new_handle();
  if (const std::string authorities = metasync::system_authorities(); !authorities.empty()) {
    curl_easy_setopt(curl.get(), CURLOPT_CAINFO, authorities.c_str());
  }
  const std::array headers{std::string("Content-Type: application/json")};
  const std::string_view bytes = body;
  const http::Transfer transfer =
      http::perform(curl.get(), {url, headers, &bytes, kTimeout, kTimeout});
  if (transfer.code != CURLE_OK) {
    failure = curl_easy_strerror(transfer.code);
  } else {
    failure = transfer.status / 100 == 2 ? "" : std::format("HTTP status {}", transfer.status);
  }
}
