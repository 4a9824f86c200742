#include "metasync/source/hive_types.h"

#include <cctype>
#include <format>
#include <utility>

namespace metasync::source {
namespace {

using lake::Kind;

const char* hive_name(Kind kind, bool support_timestamp) {
  switch (kind) {
    case Kind::boolean:
      return "boolean";
    case Kind::int8:
      return "tinyint";
    case Kind::int16:
      return "smallint";
    case Kind::int32:
      return "int";
    case Kind::int64:
      return "bigint";
    case Kind::float32:
      return "float";
    case Kind::float64:
      return "double";
    case Kind::decimal:
      return "decimal";
    case Kind::string:
      return "string";
    case Kind::uuid:
    case Kind::binary:
      return "binary";
    case Kind::date:
      return "date";
    case Kind::timestamp:
    case Kind::local_timestamp:
      return support_timestamp ? "timestamp" : "bigint";
    case Kind::array:
      return "array";
    case Kind::map:
      return "map";
    case Kind::record:
      return "struct";
  }
  std::unreachable();
}

}  // namespace

std::string nested_name(std::string_view name) {
  std::string result;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || c == '_' || c == '-') {
      result += c == '-' ? '_' : c;
    } else {
      result += c == '$' ? "_dollar_" : std::format("_{:02x}", byte);
    }
  }
  return result;
}

catalog::HiveType to_hive_type(const lake::Field& field, bool support_timestamp) {
  catalog::HiveType type{.name = hive_name(field.kind, support_timestamp)};
  if (field.kind == Kind::decimal) {
    type.parameters = {field.precision, field.scale};
  }
  for (const lake::Field& child : field.children) {
    type.children.push_back(to_hive_type(child, support_timestamp));
    type.children.back().field = nested_name(child.name);
  }
  return type;
}

}  // namespace metasync::source
