#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hiveql/statement.h"
#include "hiveql/url.h"
#include "security/authenticator.h"

namespace metasync::catalog::hiveql {

/// The server's word that a statement failed.
struct Failure {
  int code = 0;  // Hive's number for the error.
  std::string message;
  std::string causes;  // The exceptions behind it. Hive 4 sends none.

  [[nodiscard]] bool mentions(std::string_view sign) const {
    return message.contains(sign) || causes.contains(sign);
  }
  /// Whether HiveServer2 lost its metastore, which it may report as "not found".
  [[nodiscard]] bool is_outage() const;
};

/// The first column of each row, unless Statement::is_tabular.
using Rows = std::vector<std::string>;
using Reply = std::expected<Rows, Failure>;

/// Statements to HiveServer2 over at most one connection, which is made on first use and made
/// again, to any of the servers, when it fails. Throws CatalogUnavailable when no try is left.
class Session {
 public:
  Session(Servers servers, Endpoint endpoint);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Runs the statement, again if need be. `task` is for messages: "read the table t".
  [[nodiscard]] Reply read(std::string_view task, const Statement& statement);
  /// Sends the statement at most once. Throws OutcomeUnknown if no answer comes.
  [[nodiscard]] Reply write(std::string_view task, const Statement& statement);

  /// The session's value of one of Hive's settings. Nullopt if it has none, or won't tell.
  [[nodiscard]] std::optional<std::string> setting(std::string_view key);

  /// Such as "3.1.3". The server is asked once.
  [[nodiscard]] const std::string& version();
  /// The server's URL, product and version.
  [[nodiscard]] std::string describe();

 private:
  class Link;

  Reply retrying(std::string_view task, const std::function<Reply(Link&)>& work);

  /// Throws ConnectionError if ZooKeeper tells of none.
  [[nodiscard]] std::vector<Url> find_servers() const;

  Servers servers_;
  Endpoint endpoint_;
  std::size_t first_ = 0;  // Of those that are listed, the one to try first.
  std::unique_ptr<Link> link_;
  std::optional<std::string> version_;
};

}  // namespace metasync::catalog::hiveql
