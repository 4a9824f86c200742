#include "hiveql/transport.h"

#include <array>
#include <format>

#include <thrift/TApplicationException.h>
#include <thrift/protocol/TBase64Utils.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/THttpClient.h>

#include "metasync/text.h"

namespace metasync::catalog::hiveql {
namespace {

namespace transport = apache::thrift::transport;
using transport::TTransport;
using transport::TTransportException;

constexpr std::string_view kCheckLogin = "Check --user and --pass.";

void send(TTransport& stream, std::string_view bytes) {
  stream.write(reinterpret_cast<const std::uint8_t*>(bytes.data()),
               static_cast<std::uint32_t>(bytes.size()));
}

std::string receive(TTransport& stream, std::uint32_t size) {
  std::string bytes(size, '\0');
  stream.readAll(reinterpret_cast<std::uint8_t*>(bytes.data()), size);
  return bytes;
}

std::string base64(std::string_view bytes) {
  std::string encoded;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::string_view group = bytes.substr(i, 3);
    std::array<std::uint8_t, 4> digits{'=', '=', '=', '='};
    apache::thrift::protocol::base64_encode(reinterpret_cast<const std::uint8_t*>(group.data()),
                                            static_cast<std::uint32_t>(group.size()),
                                            digits.data());
    encoded.append(digits.begin(), digits.end());
  }
  return encoded;
}

/// Thrift's HTTP client, which can't send headers of ours.
class HttpStream final : public transport::THttpClient {
 public:
  HttpStream(const std::shared_ptr<TTransport>& socket, const Url& url)
      : THttpClient(socket, url.address.host, url.http_path, socket->getConfiguration()),
        head_(std::format("POST {} HTTP/1.1\r\nHost: {}\r\nAuthorization: Basic {}\r\n"
                          "Content-Type: application/x-thrift\r\nUser-Agent: metasync\r\n"
                          // A server may demand these as proof that we are no browser.
                          "X-XSRF-HEADER: true\r\nX-CSRF-TOKEN: true\r\n",
                          url.http_path, url.address.authority(),
                          base64(url.user + ":" + url.password))) {
    for (const auto& [name, value] : url.http_headers) {
      head_ += std::format("{}: {}\r\n", name, value);
    }
  }

  void flush() override {
    resetConsumedMessageSize();
    const std::string body = writeBuffer_.getBufferAsString();
    writeBuffer_.resetBuffer();
    readHeaders_ = true;
    send(*transport_, std::format("{}Content-Length: {}\r\n\r\n{}", head_, body.size(), body));
  }

 protected:
  bool parseStatusLine(char* line) override {
    const std::vector<std::string> words = text::split_list(line, ' ');
    const std::int64_t status = words.size() > 1 ? text::to_integer(words[1]).value_or(0) : 0;
    if (status == 401 || status == 403) {
      throw TurnedAway(std::format("refused the login (HTTP {}). {} Kerberos is not supported.",
                                   status, kCheckLogin));
    }
    if (status >= 300 && status < 500 && status != 408) {
      throw TurnedAway(std::format("answered HTTP {} for {:?}. Check httpPath.", status, path_));
    }
    return THttpClient::parseStatusLine(line);
  }

 private:
  std::string head_;
};

/// A message of Thrift's SASL handshake is a status, a length and a text.
enum class Sasl : char { start = 1, ok, bad, error, complete };

std::string sasl_message(Sasl status, std::string_view content) {
  std::string message(1, static_cast<char>(status));
  for (const unsigned shift : {24U, 16U, 8U, 0U}) {
    message += static_cast<char>(content.size() >> shift);
  }
  return message.append(content);
}

}  // namespace

std::unique_ptr<hms::Channel> open_channel(const Url& url, Endpoint endpoint) {
  endpoint.compact = false;
  endpoint.framed = url.sasl;  // After a PLAIN login, SASL's frames are Thrift's own.
  hms::Channel::Layer layer;
  if (url.http) {
    layer = [&](const auto& socket) { return std::make_shared<HttpStream>(socket, url); };
  }
  return std::make_unique<hms::Channel>(url.address, endpoint, layer);
}

void log_in(const Url& url, const hms::Channel& channel) {
  if (url.http || !url.sasl) {
    return;
  }
  TTransport& socket = channel.socket();
  send(socket, sasl_message(Sasl::start, "PLAIN") +
                   sasl_message(Sasl::complete, '\0' + url.user + '\0' + url.password));
  const std::string head = receive(socket, 5);
  const auto status = static_cast<Sasl>(head[0]);
  if (status < Sasl::bad || status > Sasl::complete || head[1] != '\0' || head[2] != '\0') {
    throw TTransportException(TTransportException::CORRUPTED_DATA, "no SASL reply");
  }
  const auto byte = [&](std::size_t i) { return static_cast<std::uint8_t>(head[i]); };
  const std::string reply = receive(socket, (byte(3) * 256U) + byte(4));
  if (reply.contains("Unsupported mechanism")) {
    throw TurnedAway("takes no password: it wants Kerberos, which is not supported.");
  }
  if (status != Sasl::complete) {
    // Its reason is left out, since an authenticator may quote the password.
    throw TurnedAway(std::format("refused the login of {:?}. {}", url.user, kCheckLogin));
  }
}

hms::Fault greeting_fault(const Url& url, const std::exception& error,
                          std::string_view reply_start) {
  constexpr std::string_view kCheckPort = "Check the port: HiveServer2's is usually 10000.";
  std::string cause;
  if (dynamic_cast<const apache::thrift::TApplicationException*>(&error) != nullptr) {
    cause = std::format("is no HiveServer2; it may be a metastore. {}", kCheckPort);
  } else if (reply_start.empty()) {
    const bool plain = url.sasl && !url.http;
    return {.cause = std::format(
                "took the connection but gave no answer. If it is not stalled, "
                "it wants TLS, which is not supported, or {}. {}",
                plain ? "no login: add ;auth=noSasl to the URL" : "another transportMode or auth",
                kCheckPort)};
  } else if (reply_start.starts_with("HTTP") || reply_start.starts_with('<')) {
    if (url.http) {
      return {.cause = std::format("failed the call: its answer began {:?}.", reply_start)};
    }
    cause = "speaks HTTP. Add ;transportMode=http;httpPath=cliservice to the URL.";
  } else if (hms::is_sasl_complaint(reply_start)) {
    cause = "wants a SASL login. Leave auth=noSasl and transportMode=http out of the URL.";
  } else if (reply_start.starts_with("\x15\x03")) {
    cause = "wants TLS, which is not supported.";
  } else {
    cause = std::format("is no HiveServer2: its answer began {:?}. {}", reply_start, kCheckPort);
  }
  return {.cause = cause, .lasting = true};
}

}  // namespace metasync::catalog::hiveql
