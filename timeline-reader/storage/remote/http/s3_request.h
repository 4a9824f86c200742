#pragma once

#include <functional>
#include <string>

#include <pugixml.hpp>

#include "aws/sdk.h"
#include "storage/remote/http/connections.h"

namespace metasync::lake {

/// Gives the keys for the next request; none for an anonymous one. It may throw Failure.
using KeySource = std::function<aws::Keys()>;

/// The way to S3 or STS.
struct AwsRoute {
  std::string authorities;  // A file. If it is empty, the machine's are trusted.
  std::string proxy;        // HOST:PORT, or empty.
  std::string proxy_user;
  std::string proxy_password;
};

/// Sends the request with Signature Version 4. A reply that is an error has lost any secret.
[[nodiscard]] HttpReply send_signed(Connections& connections, HttpRequest request,
                                    const AwsRoute& route, const aws::Keys& keys,
                                    std::string_view region, std::string_view service);

/// An error as S3 and STS spell it. Its parts are empty if the reply is none.
struct AwsError {
  explicit AwsError(const HttpReply& reply);

  /// Throws Failure.
  [[noreturn]] void raise() const;

  int status;
  std::string code;
  std::string message;
  std::string region;  // Where the bucket really is.
};

/// Throws PassingFailure unless the reply is whole, and its root has that name.
[[nodiscard]] pugi::xml_node parse_reply(pugi::xml_document& document, std::string& body,
                                         const char* root);

/// Such as 2025-03-01T12:00:00.000Z. Throws Failure.
[[nodiscard]] std::chrono::sys_time<std::chrono::milliseconds> parse_time(std::string_view text);

}  // namespace metasync::lake
