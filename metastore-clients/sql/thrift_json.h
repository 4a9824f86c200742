#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

/// Thrift's JSON protocol, in which an event holds a table or a partition. Thrift's own writer
/// would take longer over 100,000 partitions than the database does, so these join text that the
/// records share.
namespace metasync::catalog::sql::thrift_json {

/// JSON, and Thrift's name for its type. A field with no JSON is left out.
struct Typed {
  std::string_view type;
  std::string json;
};

struct Field {
  int id = 0;
  Typed value;
};

/// A JSON string, in ASCII, which any database can hold.
[[nodiscard]] std::string ascii_string(std::string_view text);

[[nodiscard]] Typed text(std::optional<std::string_view> value);
[[nodiscard]] Typed i32(std::int64_t value);
[[nodiscard]] Typed i64(std::int64_t value);
[[nodiscard]] Typed boolean(bool value);
/// `items` are JSON.
[[nodiscard]] Typed list(std::string_view type, std::span<const std::string> items);
/// Of text. Each of `pairs` is a key's JSON, a colon and a value's.
[[nodiscard]] Typed map(std::span<const std::string> pairs, std::string_view key_type = "str");
[[nodiscard]] Typed record(std::initializer_list<Field> fields);

}  // namespace metasync::catalog::sql::thrift_json
