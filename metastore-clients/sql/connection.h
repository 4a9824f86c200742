#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/text.h"

namespace metasync::catalog::sql {

using Id = std::int64_t;
using Ids = std::vector<Id>;

/// A statement's parameter or a field of a row to load. Only a client library writes it as SQL.
struct Value {
  Value(std::nullopt_t /*null*/) {}
  Value(const char* value) : text(value) {}
  Value(std::string_view value) : text(value) {}
  Value(std::string value) : text(std::move(value)) {}
  Value(std::optional<std::string> value) : text(std::move(value)) {}
  Value(std::int64_t value) : text(std::to_string(value)), is_number(true) {}
  // A list stands only in `IN ($n)`.
  Value(std::vector<std::string> values) : list(std::move(values)), is_list(true) {}
  Value(const Ids& values) : is_list(true), is_number(true) {
    std::ranges::for_each(values, [&](Id id) { list.push_back(std::to_string(id)); });
  }

  std::optional<std::string> text;
  std::vector<std::string> list;
  bool is_list = false;
  bool is_number = false;  // MySQL takes no text for a column of bits.
};
inline constexpr Id kZero = 0;
using Values = std::initializer_list<Value>;

/// A row of a result. It lasts only for the call that it is passed to.
struct Row {
  /// Null reads as "", 0 or false.
  [[nodiscard]] std::string text(std::size_t column) const {
    return std::string(fields.at(column).value_or(""));
  }
  [[nodiscard]] std::int64_t integer(std::size_t column) const {
    return text::to_integer(fields.at(column).value_or("")).value_or(0);
  }
  [[nodiscard]] bool boolean(std::size_t column) const {
    return fields.at(column) == "t" || integer(column) != 0;
  }

  /// For writing it to another row.
  [[nodiscard]] Value value(std::size_t column) const {
    const std::optional<std::string_view>& field = fields.at(column);
    Value copy = field ? Value(*field) : Value(std::nullopt);
    copy.is_number = column < is_number.size() && is_number[column];
    return copy;
  }

  std::vector<std::optional<std::string_view>> fields;
  std::vector<bool> is_number;  // Empty if the server takes any value as text.
};

/// What the server or its client library said. Session turns it into a CatalogError.
struct Failure : std::runtime_error {
  enum class Kind : std::uint8_t {
    lost,       // The connection is gone, or was never made.
    rejected,   // The same, and trying again won't cure it.
    blocked,    // A lock or a statement took too long.
    idle,       // The server ended a transaction that we left idle.
    duplicate,  // Of a unique key.
    conflict,   // A row that has gone, or a deadlock.
    bad_text,
    too_large,  // For one statement.
    denied,
    other
  };

  Failure(const std::string& message, Kind its_kind, bool connection_lost)
      : std::runtime_error(message), kind(its_kind), is_lost(connection_lost) {}

  Kind kind;
  bool is_lost;
};

/// One connection, in autocommit mode until a transaction begins. Statements quote names with
/// double quotes, and number their parameters from $1. Every call throws Failure, and gives up
/// after the call timeout, even if the server has stopped answering.
class Connection {
 public:
  using AddRow = std::function<void(std::span<const Value>)>;
  using Visit = std::function<void(const Row&)>;

  virtual ~Connection() = default;

  virtual void run(std::string_view sql, std::span<const Value> parameters, const Visit& visit) = 0;
  /// Inserts the rows that `fill` adds, in the fastest way. `columns` are quoted as in SQL.
  virtual void load(std::string_view table, std::string_view columns,
                    const std::function<void(const AddRow&)>& fill) = 0;
  /// Such as "PostgreSQL 18".
  [[nodiscard]] virtual std::string product() const = 0;
  /// The server's major version.
  [[nodiscard]] virtual int version() const = 0;
  /// "host:port/database".
  [[nodiscard]] virtual std::string place() const = 0;

  void execute(std::string_view sql, Values parameters = {}) { run(sql, parameters, {}); }
  void query(std::string_view sql, Values parameters, const Visit& visit) {
    run(sql, parameters, visit);
  }
  /// The first column of each row.
  [[nodiscard]] Ids integers(std::string_view sql, Values parameters = {}) {
    Ids values;
    run(sql, parameters, [&](const Row& row) { values.push_back(row.integer(0)); });
    return values;
  }
  [[nodiscard]] std::vector<std::string> texts(std::string_view sql, Values parameters = {}) {
    std::vector<std::string> values;
    run(sql, parameters, [&](const Row& row) { values.push_back(row.text(0)); });
    return values;
  }
  [[nodiscard]] bool has_row(std::string_view sql, Values parameters = {}) {
    return !integers(sql, parameters).empty();
  }
};

}  // namespace metasync::catalog::sql
