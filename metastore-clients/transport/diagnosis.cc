#include "transport/diagnosis.h"

#include <format>

#include <thrift/protocol/TProtocol.h>
#include <thrift/transport/TTransportException.h>

#include "transport/channel.h"

namespace metasync::catalog {
namespace {

using apache::thrift::protocol::TProtocolException;
using apache::thrift::transport::TTransportException;

constexpr std::string_view kCheckPort = "Check the port: a metastore's is usually 9083.";
constexpr std::string_view kIfKerberos =
    "If it is a metastore secured with Kerberos, pass --server-principal hive/_HOST@REALM, and run "
    "kinit or pass --keytab.";

std::string in_seconds(std::chrono::milliseconds time) {
  return std::format("{} s", std::chrono::duration<double>(time).count());
}

bool timed_out(const std::exception& error) {
  const auto* failure = dynamic_cast<const TTransportException*>(&error);
  return failure != nullptr && failure->getType() == TTransportException::TIMED_OUT;
}

bool too_large(const std::exception& error) {
  const auto* failure = dynamic_cast<const TProtocolException*>(&error);
  const std::string_view message = error.what();
  return (failure != nullptr && failure->getType() == TProtocolException::SIZE_LIMIT) ||
         message.contains("MaxMessageSize") || message.contains("oversized frame");
}

}  // namespace

// The complaint is a status, BAD or ERROR, then the length of a short text.
bool is_sasl_complaint(std::string_view reply) {
  return reply.size() > 2 && (reply[0] == '\x03' || reply[0] == '\x04') && reply[1] == '\0' &&
         reply[2] == '\0';
}

bool is_tls_alert(std::string_view reply) { return reply.starts_with("\x15\x03"); }

Fault connect_fault(const std::exception& error, std::chrono::milliseconds timeout,
                    std::string_view server, std::string_view flag) {
  const std::string_view message = error.what();
  if (message.contains("resolve")) {
    return {.cause = std::format("names a host that can't be found. Check {}.", flag)};
  }
  std::string cause;
  if (message.contains("refused")) {
    cause = "refused the connection";
  } else if (message.contains("timed out")) {
    cause = "took no connection within " + in_seconds(timeout);
  } else {
    cause = std::format("can't be reached ({})", message);
  }
  return {.cause =
              std::format("{}. Check that {} is running at that host and port.", cause, server)};
}

Fault greeting_fault(const std::exception& error, std::string_view reply_start,
                     std::chrono::milliseconds timeout, bool with_kerberos) {
  if (dynamic_cast<const security::CertificateRefused*>(&error) != nullptr) {
    return {.cause = error.what()};
  }
  // A metastore with no login takes the start of one for a long call, and waits for the rest.
  if (reply_start.empty() && with_kerberos) {
    return {.cause = std::format("took the connection but gave no answer to a Kerberos login. If "
                                 "it does not use Kerberos, pass --kerberos false; if it uses TLS, "
                                 "pass --ssl. {}",
                                 kCheckPort)};
  }
  if (reply_start.empty() && timed_out(error)) {
    return {.cause = std::format("took the connection but gave no answer within {}. It is stalled, "
                                 "or is no metastore. {}",
                                 in_seconds(timeout), kCheckPort)};
  }
  // This is also how Hive 4 answers a call with no login.
  if (reply_start.empty()) {
    return {.cause = std::format("closed the connection without an answer. {} Else it has other "
                                 "Thrift settings (framed, compact, TLS), or is another kind of "
                                 "server, such as PostgreSQL or HiveServer2. {}",
                                 kIfKerberos, kCheckPort)};
  }
  if (reply_start.starts_with('\x80') || reply_start.starts_with('\x82') ||
      (reply_start.starts_with('\0') &&
       dynamic_cast<const TTransportException*>(&error) != nullptr)) {
    return call_fault(error, timeout);
  }
  std::string cause;
  if (is_sasl_complaint(reply_start)) {
    cause = std::format("wants a SASL login. {} Else it is HiveServer2.", kIfKerberos);
  } else if (reply_start.starts_with("HTTP") || reply_start.starts_with('<')) {
    cause =
        "is an HTTP server, not a metastore's Thrift port. For a metastore's HTTP transport, write "
        "http:// or https://.";
  } else if (is_tls_alert(reply_start)) {
    cause =
        "wants TLS. Pass --ssl, and --ssl-trust-store unless the system trusts its certificate.";
  } else {
    cause = std::format("is no metastore: its answer began {:?}.", reply_start);
  }
  return {.cause = std::format("{} {}", cause, kCheckPort), .permanent = true};
}

Fault call_fault(const std::exception& error, std::chrono::milliseconds timeout) {
  if (timed_out(error)) {
    return {.cause = std::format("gave no answer within {}.", in_seconds(timeout))};
  }
  if (too_large(error)) {
    return {.cause = std::format("sent a reply past our limits: {} MiB in all, {} MiB in one "
                                 "string, {} records in one list.",
                                 kMaxReplyBytes >> 20U, kMaxStringBytes >> 20, kMaxItems),
            .permanent = true};
  }
  if (dynamic_cast<const TTransportException*>(&error) != nullptr) {
    return {.cause = "closed the connection."};
  }
  return {.cause = std::format("sent a reply that makes no sense ({}).", error.what()),
          .permanent = true};
}

}  // namespace metasync::catalog
