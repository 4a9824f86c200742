#include "metasync/source/spark_schema.h"

#include <algorithm>
#include <format>
#include <map>
#include <span>

#include <nlohmann/json.hpp>

#include "metasync/catalog/entry.h"
#include "metasync/lake/limits.h"
#include "metasync/source/hive_types.h"
#include "metasync/text.h"

namespace metasync::source {
namespace {

using Json = nlohmann::json;
using lake::Kind;
/// Spark itself puts a short schema under this very key, and prefers it to the parts.
constexpr std::string_view kSchemaKey = "spark.sql.sources.schema";
constexpr std::string_view kVersionKey = "spark.sql.create.version";

std::string key(std::string_view name) { return std::format("{}.{}", kSchemaKey, name); }

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string stored_text(const catalog::Properties& parameters) {
  if (const auto whole = parameters.find(kSchemaKey); whole != parameters.end()) {
    return whole->second;
  }
  const auto count = parameters.find(key("numParts"));
  const std::int64_t parts =
      count == parameters.end() ? 0 : text::to_integer(count->second).value_or(0);
  std::string text;
  for (std::int64_t i = 0; i < parts; ++i) {
    const auto part = parameters.find(key(std::format("part.{}", i)));
    if (part == parameters.end()) {
      return "";
    }
    text += part->second;
  }
  return text;
}

/// Not an object if the text is malformed. Values nested past any schema of ours are left out.
Json parse(std::string_view text) {
  const auto is_shallow = [](int depth, Json::parse_event_t, const Json&) {
    return std::cmp_less(depth, 4 * lake::kMaxNesting);
  };
  return Json::parse(text, is_shallow, /*allow_exceptions=*/false);
}

/// Null if `object` is none, or has no such member.
const Json& member(const Json& object, const char* name) {
  static const Json absent;
  const auto found = object.find(name);
  return found == object.end() ? absent : *found;
}

/// The fields of a stored struct, by their names in lower case.
std::map<std::string, const Json*> stored_fields(const Json& type) {
  std::map<std::string, const Json*> fields;
  for (const Json& field : member(type, "fields")) {
    if (const Json& name = member(field, "name"); name.is_string()) {
      fields.emplace(text::lower(name.get<std::string>()), &field);
    }
  }
  return fields;
}

/// What is written for the fields inside one column.
struct NestedOptions {
  bool comments = false;
  bool clears_comments = false;
  bool all_nullable = false;  // As Spark reads a BLOB.
};

std::string struct_json(std::span<const lake::Field> fields, const Json& stored,
                        const SparkTable* table, NestedOptions nested);

// The spaces in arrays and maps are Hudi's. With the same text, neither tool rewrites the other's.
std::string array_json(std::string_view element, bool contains_null) {
  return std::format(R"({{"type":"array", "elementType":{},"containsNull":{}}})", element,
                     contains_null);
}

std::string vector_element(std::string_view hudi_type) {
  if (hudi_type.ends_with("INT8)")) {
    return R"("byte")";
  }
  return hudi_type.ends_with("DOUBLE)") ? R"("double")" : R"("float")";
}

std::string type_json(const lake::Field& field, const Json& stored, NestedOptions nested) {
  if (field.hudi_type.starts_with("VECTOR")) {
    return array_json(vector_element(field.hudi_type), /*contains_null=*/false);
  }
  switch (field.kind) {
    case Kind::int8:
      return R"("byte")";
    case Kind::int16:
      return R"("short")";
    case Kind::int32:
      return R"("integer")";
    case Kind::int64:
      return R"("long")";
    case Kind::uuid:
      return R"("string")";
    case Kind::local_timestamp:
      return R"("timestamp_ntz")";
    case Kind::array:
      return array_json(type_json(field.children[0], member(stored, "elementType"), nested),
                        field.children[0].nullable);
    case Kind::map:
      return std::format(R"({{"type":"map", "keyType":{},"valueType":{},"valueContainsNull":{}}})",
                         type_json(field.children[0], member(stored, "keyType"), nested),
                         type_json(field.children[1], member(stored, "valueType"), nested),
                         field.children[1].nullable);
    case Kind::record:
      nested.all_nullable |= field.hudi_type == "BLOB";
      return struct_json(field.children, stored, nullptr, nested);
    default:
      return dump(to_hive_type(field, /*support_timestamp=*/true).text());
  }
}

/// What is stored, less what no longer holds for the field's type.
Json metadata_for(const lake::Field& field, const Json& stored) {
  Json metadata = member(stored, "metadata");
  if (!metadata.is_object()) {
    metadata = Json::object();
  }
  if (field.kind != Kind::string && field.children.empty()) {
    metadata.erase("__CHAR_VARCHAR_TYPE_STRING");
  }
  if (!field.hudi_type.empty()) {
    metadata["hudi_type"] = field.hudi_type;
  } else if (field.kind != Kind::array && field.kind != Kind::map) {
    metadata.erase("hudi_type");  // On those two it may describe the elements.
  }
  return metadata;
}

/// `table` is null inside a column.
std::string field_json(const lake::Field& field, const Json& stored, const SparkTable* table,
                       NestedOptions nested) {
  const std::string name = text::lower(field.name);
  Json metadata = metadata_for(field, stored);
  if (nested.clears_comments) {
    metadata.erase("comment");
  }
  if (table != nullptr ? table->managed_comments.contains(name)
                       : nested.comments && !field.comment.empty()) {
    metadata.erase("comment");
    if (!field.comment.empty()) {
      metadata["comment"] = field.comment;
    }
  } else if (nested.comments && !field.former_comment.empty()) {
    metadata.emplace("comment", field.former_comment);
  }
  const Json& type = member(stored, "type");
  if (table != nullptr && table->nested_comments.contains(name)) {
    nested = {.comments = true, .clears_comments = table->nested_comments.at(name)};
  }
  const bool keeps_type = table != nullptr && table->kept_types.contains(name) && !type.is_null();
  return std::format(R"({{"name":{},"type":{},"nullable":{},"metadata":{}}})", dump(field.name),
                     keeps_type ? dump(type) : type_json(field, type, nested),
                     field.nullable || nested.all_nullable, dump(metadata));
}

std::string struct_json(std::span<const lake::Field> fields, const Json& stored,
                        const SparkTable* table, NestedOptions nested) {
  static const Json absent;
  const std::map<std::string, const Json*> old = stored_fields(stored);
  std::vector<std::string> items;
  for (const lake::Field& field : fields) {
    auto found = old.find(text::lower(field.name));
    for (const std::string& name : field.former_names) {
      found = found == old.end() ? old.find(text::lower(name)) : found;
    }
    items.push_back(field_json(field, found == old.end() ? absent : *found->second, table, nested));
  }
  return std::format(R"({{"type":"struct","fields":[{}]}})", text::join(items, ","));
}

/// Spark SQL says that every column may hold nulls, and Hudi before 1.2 that every array may, which
/// is no reason to rewrite it.
bool says_the_same(const Json& stored, const Json& wanted) {
  if (!wanted.is_structured() || stored.type() != wanted.type() || stored.size() != wanted.size()) {
    return stored == wanted;
  }
  auto other = stored.begin();
  for (auto item = wanted.begin(); item != wanted.end(); ++item, ++other) {
    if (wanted.is_object() && item.key() != other.key()) {
      return false;
    }
    const bool looser = wanted.is_object() && *other == true &&
                        (item.key() == "containsNull" || item.key() == "nullable");
    if (!looser && !says_the_same(*other, *item)) {
      return false;
    }
  }
  return true;
}

void erase_schema(catalog::Properties& parameters) {
  std::erase_if(parameters, [](const auto& parameter) {
    const std::string& name = parameter.first;
    return name == kSchemaKey || name.starts_with(key("part")) || name == key("numParts") ||
           name == key("numPartCols");
  });
}

}  // namespace

void put_spark_parameters(const SparkTable& table, const MappingSettings& settings,
                          catalog::Properties& parameters) {
  parameters[std::string(catalog::kSparkProviderKey)] = table.provider;
  if (settings.spark_schema_part_length == 0) {
    return;
  }
  const std::string old_text = stored_text(parameters);
  const Json stored = parse(old_text);
  const std::string new_text = struct_json(table.columns, stored, &table, {});
  std::string_view rest = says_the_same(stored, parse(new_text)) ? old_text : new_text;

  erase_schema(parameters);
  std::size_t parts = 0;
  while (!rest.empty()) {
    // Two units hold any one character.
    const std::string_view part =
        text::utf16_prefix(rest, std::max<std::size_t>(settings.spark_schema_part_length, 2));
    parameters[key(std::format("part.{}", parts++))] = part;
    rest.remove_prefix(part.size());
  }
  parameters[key("numParts")] = std::to_string(parts);
  std::size_t keys = 0;
  for (const lake::Field& column : std::span(table.columns).last(table.key_count)) {
    parameters[key(std::format("partCol.{}", keys++))] = column.name;
    parameters[key("numPartCols")] = std::to_string(keys);
  }
  if (!settings.spark_version.empty()) {
    parameters[std::string(kVersionKey)] = settings.spark_version;
  }
}

bool is_made_by_spark(const catalog::Table& entry, const MappingSettings& settings) {
  return settings.spark_version.empty() && entry.parameters.contains(kVersionKey);
}

catalog::Properties spark_comments(const catalog::Properties& parameters) {
  const Json stored = parse(stored_text(parameters));
  catalog::Properties comments;
  for (const auto& [name, field] : stored_fields(stored)) {
    const Json& comment = member(member(*field, "metadata"), "comment");
    comments[name] = comment.is_string() ? comment.get<std::string>() : "";
  }
  return comments;
}

void erase_spark_parameters(catalog::Properties& parameters) {
  erase_schema(parameters);
  parameters.erase(std::string(catalog::kSparkProviderKey));
  parameters.erase(std::string(kVersionKey));
}

}  // namespace metasync::source
