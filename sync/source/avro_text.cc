#include "source/avro_text.h"

#include <utility>

#include <nlohmann/json.hpp>

namespace metasync::source {
namespace {

using Json = nlohmann::ordered_json;
using lake::Kind;

Json record_of(const lake::Schema& fields, const std::string& name, const std::string& space);

Json logical(const char* type, const char* name) { return {{"type", type}, {"logicalType", name}}; }

Json type_of(const lake::Field& field, const std::string& name, const std::string& space);

Json bare_type_of(const lake::Field& field, const std::string& name, const std::string& space) {
  switch (field.kind) {
    case Kind::boolean:
      return "boolean";
    case Kind::int8:
    case Kind::int16:
    case Kind::int32:
      return "int";
    case Kind::int64:
      return "long";
    case Kind::float32:
      return "float";
    case Kind::float64:
      return "double";
    case Kind::string:
      return "string";
    case Kind::binary:
      return "bytes";
    case Kind::decimal:
      return {{"type", "bytes"},
              {"logicalType", "decimal"},
              {"precision", field.precision},
              {"scale", field.scale}};
    case Kind::uuid:
      return logical("string", "uuid");
    case Kind::date:
      return logical("int", "date");
    case Kind::timestamp:
      return logical("long", "timestamp-micros");
    case Kind::local_timestamp:
      return logical("long", "local-timestamp-micros");
    case Kind::array:
      return {{"type", "array"}, {"items", type_of(field.children.front(), name, space)}};
    case Kind::map:
      return {{"type", "map"}, {"values", type_of(field.children.back(), name, space)}};
    case Kind::record:
      return record_of(field.children, name, space);
  }
  std::unreachable();
}

Json type_of(const lake::Field& field, const std::string& name, const std::string& space) {
  Json type = bare_type_of(field, name, space);
  return field.nullable ? Json::array({"null", std::move(type)}) : type;
}

/// Records are named as Hudi names those of a Spark schema.
Json record_of(const lake::Schema& fields, const std::string& name, const std::string& space) {
  const std::string inner = space + "." + name;
  Json list = Json::array();
  for (const lake::Field& field : fields) {
    list.push_back({{"name", field.name}, {"type", type_of(field, field.name, inner)}});
    if (!field.comment.empty()) {
      list.back()["doc"] = field.comment;
    }
  }
  return {{"type", "record"}, {"name", name}, {"namespace", space}, {"fields", std::move(list)}};
}

}  // namespace

std::string to_avro_schema(const lake::Schema& fields, const std::string& name,
                           const std::string& space) {
  return record_of(fields, name, space).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace metasync::source
