#include "delta/schema.h"

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <utility>

#include <nlohmann/json.hpp>

#include "formats/document.h"
#include "metasync/lake/limits.h"
#include "metasync/text.h"

namespace metasync::lake::delta {
namespace {

using Json = nlohmann::json;

constexpr auto kPrimitives = std::to_array<std::pair<std::string_view, Kind>>({
    {"boolean", Kind::boolean},
    {"byte", Kind::int8},
    {"short", Kind::int16},
    {"integer", Kind::int32},
    {"long", Kind::int64},
    {"float", Kind::float32},
    {"double", Kind::float64},
    {"string", Kind::string},
    {"char", Kind::string},
    {"varchar", Kind::string},
    {"binary", Kind::binary},
    {"date", Kind::date},
    {"timestamp", Kind::timestamp},
    {"timestamp_ntz", Kind::local_timestamp},
});

[[noreturn]] void refuse_type(std::string_view name) {
  constexpr std::size_t kShown = 60;
  throw Malformed(std::format("the type {:?} is unknown", text::utf16_prefix(name, kShown)));
}

Field decimal_field(std::string_view name) {
  constexpr std::int64_t kMostDigits = 38;
  const std::string_view given = name.substr(std::string_view("decimal").size());
  const std::string_view inside = given.empty() ? "(10,0)" : given;
  const std::vector<std::string> numbers = text::split_list(inside.substr(1, inside.size() - 2));
  const auto number = [&](std::size_t at) {
    return numbers.size() == 2 ? text::to_integer(numbers[at]).value_or(-1) : -1;
  };
  if (!inside.ends_with(')') || number(0) < 1 || number(0) > kMostDigits || number(1) < 0 ||
      number(1) > number(0)) {
    refuse_type(name);
  }
  return {.kind = Kind::decimal,
          .precision = static_cast<int>(number(0)),
          .scale = static_cast<int>(number(1))};
}

/// Hive has no variant and no interval for a column, so those go as they are stored.
std::optional<Field> primitive_field(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('('));
  if (const auto* known = std::ranges::find(kPrimitives, stem, [](auto one) { return one.first; });
      known != kPrimitives.end()) {
    return Field{.kind = known->second};
  }
  if (stem == "decimal") {
    return decimal_field(name);
  }
  if (name == "variant") {
    return Field{.kind = Kind::record,
                 .children = {{.name = "metadata", .kind = Kind::binary},
                              {.name = "value", .kind = Kind::binary}}};
  }
  if (name.starts_with("interval ")) {
    return Field{.kind =
                     name.contains("year") || name.contains("month") ? Kind::int32 : Kind::int64};
  }
  if (name != "void" && name != "null") {
    refuse_type(name);
  }
  return std::nullopt;
}

bool is_true(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || *found != false;
}

std::string comment_of(const Json& field) {
  const auto metadata = field.find("metadata");
  if (metadata == field.end()) {
    return "";
  }
  const auto comment = metadata->find("comment");
  return comment != metadata->end() && comment->is_string() ? comment->get<std::string>() : "";
}

class SchemaReader {
 public:
  /// Nullopt for a type that can hold only null.
  std::optional<Field> read(const Json& type, std::size_t depth) {
    if (depth > kMaxNesting) {
      throw Malformed(std::format("its types nest over {} deep, which is the limit", kMaxNesting));
    }
    if (++fields_ > kMaxSchemaFields) {
      throw Malformed(std::format("it has over {} fields, which is the limit", kMaxSchemaFields));
    }
    const auto& name = (type.is_object() ? type.at("type") : type).get_ref<const std::string&>();
    if (name == "udt") {
      return read(type.at("sqlType"), depth + 1);
    }
    Field field;
    bool has_values = true;
    if (name == "struct") {
      field = {.kind = Kind::record, .children = read_fields(type.at("fields"), depth)};
      has_values = !field.children.empty();
    } else if (name == "array") {
      field.kind = Kind::array;
      has_values =
          add(field.children, type.at("elementType"), is_true(type, "containsNull"), depth);
    } else if (name == "map") {
      field.kind = Kind::map;
      has_values =
          add(field.children, type.at("keyType"), /*nullable=*/false, depth) &&
          add(field.children, type.at("valueType"), is_true(type, "valueContainsNull"), depth);
    } else {
      return primitive_field(name);
    }
    return has_values ? std::optional(std::move(field)) : std::nullopt;
  }

 private:
  bool add(Schema& fields, const Json& type, bool nullable, std::size_t depth) {
    std::optional<Field> field = read(type, depth + 1);
    if (!field) {
      return false;
    }
    field->nullable = nullable;
    field->is_exact = true;
    fields.push_back(*std::move(field));
    return true;
  }

  Schema read_fields(const Json& list, std::size_t depth) {
    Schema fields;
    for (const Json& field : list.get_ref<const Json::array_t&>()) {
      if (add(fields, field.at("type"), is_true(field, "nullable"), depth)) {
        fields.back().name = field.at("name").get<std::string>();
        fields.back().comment = comment_of(field);
      }
    }
    return fields;
  }

  std::size_t fields_ = 0;
};

}  // namespace

Schema parse_schema(std::string_view json) try {
  if (json.size() > kMaxSchemaBytes) {
    throw Malformed(
        std::format("it is over {} MiB, which is the limit", kMaxSchemaBytes / kMebibyte));
  }
  const Json root = Json::parse(json);
  if (root.at("type") != "struct") {
    throw Malformed("it is not a struct");
  }
  std::optional<Field> record = SchemaReader().read(root, 0);
  if (!record) {
    throw Malformed("it has no column yet");
  }
  return std::move(record->children);
} catch (const Json::exception&) {
  throw Malformed("it is not the JSON of a Delta schema");
}

}  // namespace metasync::lake::delta
