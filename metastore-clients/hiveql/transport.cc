#include "hiveql/transport.h"

#include <format>

#include <thrift/TApplicationException.h>

#include "metasync/base64.h"
#include "metasync/text.h"
#include "security/sasl.h"
#include "transport/http_stream.h"

namespace metasync::catalog::hiveql {
namespace {

std::string headers(const Url& url, security::Authenticator& authenticator) {
  std::string lines;
  for (const auto& [name, value] : url.http_headers) {
    lines += std::format("{}: {}\r\n", name, value);
  }
  const auto ticket = authenticator.ticket_for(url.address.host, /*mutual=*/false);
  return std::format("{}Authorization: {}\r\n", lines,
                     ticket ? "Negotiate " + to_base64(ticket->token())
                            : "Basic " + to_base64(url.user + ":" + url.password));
}

/// Hive 4 does not say in its refusal which login it takes.
std::string login_remedy(const Url& url, const security::Authenticator& authenticator) {
  if (!authenticator.uses_kerberos()) {
    return std::format("Check --user and --pass. If it wants Kerberos, {}", security::kUseKerberos);
  }
  return std::format(
      "Check that it uses Kerberos, that its principal is {}, that its keytab is current, and "
      "that it admits {}. Its log has the reason.",
      url.security.server_principal, authenticator.principal());
}

}  // namespace

std::unique_ptr<Channel> open_channel(const Url& url, Endpoint endpoint,
                                      security::Authenticator& authenticator) {
  endpoint.compact = endpoint.framed = false;
  std::unique_ptr<Channel> channel;
  try {
    channel = std::make_unique<Channel>(url.address, endpoint, authenticator.tls());
    auto ticket = url.http ? nullptr : authenticator.ticket_for(url.address.host);
    channel->begin_call(endpoint.connect_timeout);
    if (url.http) {
      channel->use(http_stream(channel->socket(),
                               {.address = url.address,
                                .path = url.http_path,
                                .headers = [&] { return headers(url, authenticator); },
                                .login_remedy = [&] { return login_remedy(url, authenticator); },
                                .path_setting = "httpPath"}));
    } else if (ticket) {
      channel->use(authenticator.log_in(channel->socket(), std::move(ticket)));
    } else if (url.sasl) {
      channel->use(security::log_in_with_password(channel->socket(), url.user, url.password));
    }
    return channel;
  } catch (const apache::thrift::TException& error) {
    throw ConnectionError(
        channel ? greeting_fault(url, error, channel->reply_start())
                : connect_fault(error, endpoint.connect_timeout, "HiveServer2", "--jdbc-url"));
  }
}

Fault greeting_fault(const Url& url, const std::exception& error, std::string_view reply_start) {
  if (dynamic_cast<const security::CertificateRefused*>(&error) != nullptr) {
    return {.cause = error.what()};
  }
  constexpr std::string_view kCheckPort = "Check the port: HiveServer2's is usually 10000.";
  std::string cause;
  if (dynamic_cast<const apache::thrift::TApplicationException*>(&error) != nullptr) {
    cause = std::format("is no HiveServer2; it may be a metastore. {}", kCheckPort);
  } else if (reply_start.empty()) {
    std::vector<std::string> wants;
    if (!*url.security.tls) {
      wants.emplace_back("TLS (add ;ssl=true to the URL)");
    }
    if (url.sasl && !url.http) {
      wants.emplace_back("no login (add ;auth=noSasl)");
    } else {
      wants.emplace_back(
          "a SASL login, by password or Kerberos (leave out auth=noSasl and transportMode)");
    }
    return {.cause = std::format(
                "took the connection but gave no answer. If it is not stalled, it wants {}. {}",
                text::join(wants, ", or "), kCheckPort)};
  } else if (reply_start.starts_with("HTTP") || reply_start.starts_with('<')) {
    if (url.http) {
      return {.cause = std::format("failed the call: its answer began {:?}.", reply_start)};
    }
    cause = "speaks HTTP. Add ;transportMode=http;httpPath=cliservice to the URL.";
  } else if (is_sasl_complaint(reply_start)) {
    cause =
        "wants a SASL login. Leave auth=noSasl and transportMode=http out of the URL, and for "
        "Kerberos add ;principal=hive/_HOST@REALM.";
  } else if (is_tls_alert(reply_start)) {
    cause =
        "wants TLS. Add ;ssl=true to the URL, and ;sslTrustStore=FILE unless the system trusts its "
        "certificate.";
  } else {
    cause = std::format("is no HiveServer2: its answer began {:?}. {}", reply_start, kCheckPort);
  }
  return {.cause = cause, .permanent = true};
}

}  // namespace metasync::catalog::hiveql
