#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hms/servers.h"
#include "metasync/catalog/connect.h"
#include "security/authenticator.h"
#include "transport/diagnosis.h"
#include "transport/rejection.h"

namespace metasync::wire::hms {
class MetastoreClient;
}

namespace metasync::catalog {
class Channel;
}

namespace metasync::catalog::hms {

using Client = wire::hms::MetastoreClient;

/// Calls to a metastore over at most one connection, which is made on first use and made again,
/// to the next server, when it fails. Throws CatalogUnavailable when no server is left to try.
class Session {
 public:
  using Call = std::function<void(Client&)>;

  /// Throws ConfigError.
  explicit Session(Endpoint endpoint);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Makes the call, again if need be. `task` is for messages: "read the table t".
  [[nodiscard]] std::optional<Rejection> read(std::string_view task, const Call& call);
  /// As `read`, for a call that gives a list of names, which may be very long.
  [[nodiscard]] std::optional<Rejection> list(std::string_view task, const Call& call);
  /// Sends the call at most once. Throws OutcomeUnknown if no answer comes.
  [[nodiscard]] std::optional<Rejection> write(std::string_view task, const Call& call);

  /// The name to send with each call; empty for a server's default. May connect.
  [[nodiscard]] const std::string& catalog();
  /// Whether the server has catalogs, as Hive does from 3 on. Asks it.
  [[nodiscard]] bool has_catalogs();
  /// Or later. Asks it.
  [[nodiscard]] bool is_hive4();
  /// Of the server that answered last.
  [[nodiscard]] std::string uri() const { return servers_.uri(address()); }
  /// Whether a setting made by one call holds for the next, and for nobody else's.
  [[nodiscard]] bool keeps_settings() const { return servers_.http_path.empty(); }
  /// Who we are to the server: under Kerberos, our principal's first part. May connect.
  [[nodiscard]] std::string user();
  /// `owner`, unless it is blank or the local user's name, which Kerberos overrules. May connect.
  [[nodiscard]] std::string owner_for(const std::string& owner);
  [[nodiscard]] const security::Authenticator& authenticator() const { return authenticator_; }

 private:
  struct Request {
    std::string_view task;
    const Call* call = nullptr;
    bool write = false;
    bool only_names = false;
  };

  [[nodiscard]] const Address& address() const { return servers_.addresses.at(current_); }
  std::optional<Rejection> run(const Request& request);
  /// Tries each server whose fault is not yet known to last. False if none answers.
  bool try_each(const Request& request, std::map<std::string, Fault>& faults,
                std::optional<Rejection>& rejection);
  /// Each of these returns nullopt if the server answered.
  std::optional<Fault> open();
  std::optional<Fault> attempt(const Request& request, std::optional<Rejection>& rejection);
  void greet(std::unique_ptr<kerberos::Context> context);

  Endpoint endpoint_;
  Servers servers_;
  security::Authenticator authenticator_;
  std::size_t current_ = 0;
  std::unique_ptr<Channel> channel_;
  std::optional<std::string> catalog_;
};

}  // namespace metasync::catalog::hms
