#include "metasync/engine/hive_types.h"

#include <utility>

namespace metasync::engine {
namespace {

using lake::Kind;

const char* hive_name(Kind kind, bool support_timestamp) {
  switch (kind) {
    case Kind::boolean:
      return "boolean";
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

/// Hive's type parser takes neither character in the name of a struct's field.
std::string nested_name(std::string_view name) {
  std::string result;
  for (const char c : name) {
    if (c == '$') {
      result += "_dollar_";
    } else {
      result += c == '-' ? '_' : c;
    }
  }
  return result;
}

}  // namespace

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

}  // namespace metasync::engine
