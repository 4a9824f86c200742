#pragma once

#include <exception>
#include <memory>
#include <stdexcept>

#include "hiveql/url.h"
#include "hms/channel.h"
#include "hms/diagnosis.h"

namespace metasync::catalog::hiveql {

/// The server turned a call away unread: a wrong password or HTTP path. `what()` follows its URL.
class TurnedAway : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Connects over the URL's transport. Failures are Thrift's exceptions.
[[nodiscard]] std::unique_ptr<hms::Channel> open_channel(const Url& url, Endpoint endpoint);

/// Logs in with SASL PLAIN, if the URL asks for that. Throws TurnedAway or Thrift's exceptions.
void log_in(const Url& url, const hms::Channel& channel);

/// For the first exchange on a connection, where the URL may not suit the server.
[[nodiscard]] hms::Fault greeting_fault(const Url& url, const std::exception& error,
                                        std::string_view reply_start);

}  // namespace metasync::catalog::hiveql
