#pragma once

#include <memory>

#include "sql/connection.h"
#include "sql/mysql/url.h"

namespace metasync::catalog::mysql {

/// A connection that also takes many rows in a statement of the caller's.
class Connection : public sql::Connection {
 public:
  /// Runs `head`, the rows that `fill` adds and `tail` as one statement, or as several if they are
  /// too long for one.
  virtual void run_with_rows(std::string_view head, std::string_view tail,
                             const std::function<void(const AddRow&)>& fill) = 0;
};

/// Throws Failure, or ConfigError for a store that can't be read.
[[nodiscard]] std::unique_ptr<Connection> connect(const Options& options, const Endpoint& endpoint);

}  // namespace metasync::catalog::mysql
