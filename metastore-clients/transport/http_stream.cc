#include "transport/http_stream.h"

#include <algorithm>
#include <format>

#include <thrift/transport/THttpClient.h>

#include "core/connection_error.h"
#include "metasync/text.h"
#include "security/stream.h"

namespace metasync::catalog {
namespace {

namespace transport = apache::thrift::transport;

/// Thrift's HTTP client, which can't send headers of ours.
class HttpStream final : public transport::THttpClient {
 public:
  HttpStream(const std::shared_ptr<TTransport>& socket, HttpTarget target)
      : THttpClient(socket, target.address.host, target.path, socket->getConfiguration()),
        target_(std::move(target)) {}

  void flush() override {
    resetConsumedMessageSize();
    const std::string body = writeBuffer_.getBufferAsString();
    writeBuffer_.resetBuffer();
    readHeaders_ = true;
    security::send(
        *transport_,
        std::format("POST {} HTTP/1.1\r\nHost: {}\r\n"
                    "Content-Type: application/x-thrift\r\nUser-Agent: metasync\r\n"
                    // A server may demand these as proof that we are no browser.
                    "X-XSRF-HEADER: true\r\nX-CSRF-TOKEN: true\r\n"
                    "{}Content-Length: {}\r\n\r\n{}",
                    path_, target_.address.authority(), target_.headers(), body.size(), body));
  }

 protected:
  bool parseStatusLine(char* line) override {
    const std::vector<std::string> words = text::split_list(line, ' ');
    const std::int64_t status = words.size() > 1 ? text::to_integer(words[1]).value_or(0) : 0;
    if (status == 401 || status == 403) {
      fail_permanently(
          std::format("refused the login (HTTP {}). {}", status, target_.login_remedy()));
    }
    if (status >= 300 && status < 500 && status != 408) {
      fail_permanently(
          std::format("answered HTTP {} for {:?}. Check {}.", status, path_, target_.path_setting));
    }
    return THttpClient::parseStatusLine(line);
  }

 private:
  HttpTarget target_;
};

}  // namespace

std::shared_ptr<transport::TTransport> http_stream(
    const std::shared_ptr<transport::TTransport>& socket, HttpTarget target) {
  return std::make_shared<HttpStream>(socket, std::move(target));
}

bool is_header_text(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char c) { return c < ' '; });
}

}  // namespace metasync::catalog
