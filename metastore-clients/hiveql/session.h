#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hiveql/statement.h"
#include "hiveql/url.h"
#include "security/guard.h"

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

/// The first column of each row.
using Rows = std::vector<std::string>;
using Reply = std::expected<Rows, Failure>;

/// Statements to HiveServer2 over at most one connection, which is made on first use and made
/// again when it fails. Throws CatalogUnavailable when no try is left.
class Session {
 public:
  Session(Url url, Endpoint endpoint);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Runs the statement, again if need be. `task` is for messages: "read the table t".
  [[nodiscard]] Reply read(std::string_view task, const Statement& statement);
  /// Sends the statement at most once. Throws OutcomeUnknown if no answer comes.
  [[nodiscard]] Reply write(std::string_view task, const Statement& statement);

  /// The server's URL, product and version.
  [[nodiscard]] std::string describe();

 private:
  class Link;

  Reply retrying(std::string_view task, const std::function<Reply(Link&)>& work);

  Url url_;
  Endpoint endpoint_;
  security::Guard guard_;
  std::unique_ptr<Link> link_;
};

}  // namespace metasync::catalog::hiveql
