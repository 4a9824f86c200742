#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "postgres/url.h"

namespace metasync::catalog::postgres {

using Id = std::int64_t;
using Ids = std::vector<Id>;

/// A statement's parameter or a field of a COPY row. Values never become part of a statement.
struct Value {
  Value(std::nullopt_t /*null*/) {}
  Value(const char* value) : text(value) {}
  Value(std::string_view value) : text(value) {}
  Value(std::string value) : text(std::move(value)) {}
  Value(std::optional<std::string> value) : text(std::move(value)) {}
  Value(std::int64_t value) : text(std::to_string(value)) {}
  // These two make arrays.
  Value(const Ids& values);
  Value(const std::vector<std::string>& values);

  std::optional<std::string> text;
};
using Values = std::initializer_list<Value>;

/// A row of a result. It lasts only for the call that it is passed to.
struct Row {
  /// Null reads as "", 0 or false.
  [[nodiscard]] std::string text(std::size_t column) const;
  [[nodiscard]] std::int64_t integer(std::size_t column) const;
  [[nodiscard]] bool boolean(std::size_t column) const { return fields.at(column) == "t"; }

  std::vector<std::optional<std::string_view>> fields;
};

/// What PostgreSQL or libpq said. Session turns it into a CatalogError.
struct Failure : std::runtime_error {
  Failure(const std::string& message, std::string_view sql_state, bool is_lost)
      : std::runtime_error(message), state(sql_state), lost(is_lost) {}

  std::string state;  // The SQLSTATE, if the server gave one.
  bool lost;          // The connection is gone, or was never made.
};

/// One connection, in autocommit mode until it is sent BEGIN. Every call throws Failure, and gives
/// up after `patience`, even if the server has stopped answering.
class Connection {
 public:
  using AddRow = std::function<void(Values)>;

  Connection(const Options& options, std::chrono::milliseconds patience);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// With no parameters, `sql` may hold several statements.
  void execute(std::string_view sql, Values parameters = {}) { query(sql, parameters, {}); }
  void query(std::string_view sql, std::span<const Value> parameters,
             const std::function<void(const Row&)>& visit);
  void query(std::string_view sql, Values parameters,
             const std::function<void(const Row&)>& visit) {
    query(sql, std::span(parameters), visit);
  }
  /// The first column of each row.
  [[nodiscard]] Ids integers(std::string_view sql, Values parameters = {});
  [[nodiscard]] bool has_row(std::string_view sql, Values parameters = {});
  /// Loads the rows that `fill` adds. `table` and `columns` are quoted as in SQL.
  void copy(std::string_view table, std::string_view columns,
            const std::function<void(const AddRow&)>& fill);

  /// Such as 180006 for 18.6.
  [[nodiscard]] int server_version() const;
  /// "host:port/database".
  [[nodiscard]] std::string place() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace metasync::catalog::postgres
