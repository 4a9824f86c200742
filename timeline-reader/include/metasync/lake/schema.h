#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace metasync::lake {

enum class Kind : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  float32,
  float64,
  decimal,
  string,
  uuid,
  binary,
  date,
  timestamp,
  local_timestamp,
  array,
  map,
  record,
};

/// A column, or a part of one.
struct Field {
  std::string name;
  Kind kind = Kind::string;
  bool nullable = false;
  std::string comment;
  int precision = 0;            // This and `scale` describe a decimal.
  int scale = 0;                // Also 3 for a timestamp that counts milliseconds.
  std::vector<Field> children;  // A record's fields; an array's element; a map's key and value.
  /// One of Hudi's own types, as Spark's metadata spells it: "VECTOR(3, DOUBLE)", which is stored
  /// as binary, or "BLOB" or "VARIANT", which are records. Otherwise empty.
  std::string hudi_type;
  /// These two are set only by Snapshot::schema_with_history.
  std::vector<std::string> former_names;  // The latest first.
  std::string former_comment;             // The latest that it had, if it has none now.
  /// The format has narrower types too. Avro has none, so its int may stand for a tinyint.
  bool is_exact = false;

  bool operator==(const Field&) const = default;
};

/// A table's own columns, in order.
using Schema = std::vector<Field>;

/// The fields of an Avro record schema, or none if the text is empty or Avro's "null".
/// A union with null is its other type, a wider union is a record of `member0`, `member1`, ...,
/// and a null-only field is left out. Throws LakeError, naming `source`.
[[nodiscard]] Schema parse_avro_schema(std::string_view json, std::string_view source);

/// The field of this name in any letter case, or null.
[[nodiscard]] const Field* find_field(const Schema& schema, std::string_view name);

}  // namespace metasync::lake
