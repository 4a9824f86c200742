#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace metasync::writer {

struct Column {
  std::string name;
  std::string type;  // Avro's: "long", or JSON such as {"type":"array","items":"int"}.
  std::string comment;

  bool operator==(const Column&) const = default;
};

/// The text of an Avro record schema with these columns, each of them nullable.
[[nodiscard]] std::string avro_schema(const std::vector<Column>& columns);

/// The content of a data file.
struct Records {
  std::string schema;           // Avro JSON.
  std::vector<Column> columns;  // Those of the schema that have a plain primitive type.
  /// Values as text, by column. One that is absent, or is not of its column's type, is null.
  std::vector<std::map<std::string, std::string>> rows;

  /// With no rows yet. The meta fields go before the schema's own if asked for.
  [[nodiscard]] static Records of(std::string_view schema, bool with_meta_fields);
};

/// A Parquet file of `records.columns`, whose footer has the whole schema. Readers take the other
/// columns for null. It needs Arrow, so it is in a library of its own: lake_writer_parquet.
[[nodiscard]] std::string encode_parquet(const Records& records);

/// A Hudi log file with one block of Avro records, written by the instant `time`.
[[nodiscard]] std::string encode_log(const Records& records, const std::string& time);

/// A Hudi log file by which the instant `time` takes back the blocks that `undone` wrote.
[[nodiscard]] std::string encode_rollback_log(const std::string& time, const std::string& undone);

}  // namespace metasync::writer
