#include "engine/mapping/spark_schema.h"

#include <algorithm>
#include <format>
#include <map>
#include <span>

#include <nlohmann/json.hpp>

#include "metasync/engine/hive_types.h"
#include "metasync/lake/limits.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using Json = nlohmann::json;
using lake::Kind;
/// Each field's metadata, by its path in lower case: "/a" for a column, "/a/b" inside it.
using Metadata = std::map<std::string, Json>;

/// Spark itself puts a short schema under this very key, and prefers it to the parts.
constexpr std::string_view kSchemaKey = "spark.sql.sources.schema";
constexpr std::string_view kVersionKey = "spark.sql.create.version";

std::string key(std::string_view name) { return std::format("{}.{}", kSchemaKey, name); }

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string path_of(const std::string& parent, std::string_view name) {
  return parent + "/" + text::lower(name);
}

std::string struct_json(std::span<const lake::Field> fields, const std::string& parent,
                        const Metadata& metadata);

std::string type_json(const lake::Field& field, const std::string& path, const Metadata& metadata) {
  switch (field.kind) {
    case Kind::int32:
      return R"("integer")";
    case Kind::int64:
      return R"("long")";
    case Kind::uuid:
      return R"("string")";
    case Kind::local_timestamp:
      return R"("timestamp_ntz")";
    // The spaces are Hudi's. With the same text, neither tool rewrites the other's.
    case Kind::array:
      return std::format(R"({{"type":"array", "elementType":{},"containsNull":{}}})",
                         type_json(field.children[0], path, metadata), field.children[0].nullable);
    case Kind::map:
      return std::format(R"({{"type":"map", "keyType":{},"valueType":{},"valueContainsNull":{}}})",
                         type_json(field.children[0], path, metadata),
                         type_json(field.children[1], path, metadata), field.children[1].nullable);
    case Kind::record:
      return struct_json(field.children, path, metadata);
    default:
      return dump(to_hive_type(field, /*support_timestamp=*/true).text());
  }
}

std::string struct_json(std::span<const lake::Field> fields, const std::string& parent,
                        const Metadata& metadata) {
  std::vector<std::string> items;
  for (const lake::Field& field : fields) {
    const std::string path = path_of(parent, field.name);
    const auto own = metadata.find(path);
    items.push_back(std::format(R"({{"name":{},"type":{},"nullable":{},"metadata":{}}})",
                                dump(field.name), type_json(field, path, metadata), field.nullable,
                                own == metadata.end() ? "{}" : dump(own->second)));
  }
  return std::format(R"({{"type":"struct","fields":[{}]}})", text::join(items, ","));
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

void collect_metadata(const Json& type, const std::string& parent, Metadata& metadata) {
  if (!type.is_object()) {
    return;
  }
  collect_metadata(member(type, "elementType"), parent, metadata);
  collect_metadata(member(type, "valueType"), parent, metadata);
  for (const Json& field : member(type, "fields")) {
    if (const Json& name = member(field, "name"); name.is_string()) {
      const std::string path = path_of(parent, name.get<std::string>());
      if (const Json& own = member(field, "metadata"); own.is_object() && !own.empty()) {
        metadata[path] = own;
      }
      collect_metadata(member(field, "type"), path, metadata);
    }
  }
}

Metadata merge_metadata(const Json& stored, const SparkTable& table) {
  Metadata metadata;
  collect_metadata(stored, "", metadata);
  for (const lake::Field& column : table.columns) {
    if (const std::string name = text::lower(column.name); table.managed_comments.contains(name)) {
      Json& own = metadata.try_emplace(path_of("", name), Json::object()).first->second;
      own.erase("comment");
      if (!column.comment.empty()) {
        own["comment"] = column.comment;
      }
    }
  }
  return metadata;
}

/// Hudi before 1.2 says that every array may hold nulls, which is no reason to rewrite it.
bool says_the_same(const Json& stored, const Json& wanted) {
  if (!wanted.is_structured() || stored.type() != wanted.type() || stored.size() != wanted.size()) {
    return stored == wanted;
  }
  auto other = stored.begin();
  for (auto item = wanted.begin(); item != wanted.end(); ++item, ++other) {
    if (wanted.is_object() && item.key() != other.key()) {
      return false;
    }
    const bool looser = wanted.is_object() && item.key() == "containsNull" && *other == true;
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
  const std::string old_text = stored_text(parameters);
  const Json stored = parse(old_text);
  const std::string new_text = struct_json(table.columns, "", merge_metadata(stored, table));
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
  parameters[std::string(kSparkProviderKey)] = "hudi";
  if (!settings.spark_version.empty()) {
    parameters[std::string(kVersionKey)] = settings.spark_version;
  }
}

void erase_spark_parameters(catalog::Properties& parameters) {
  erase_schema(parameters);
  parameters.erase(std::string(kSparkProviderKey));
  parameters.erase(std::string(kVersionKey));
}

}  // namespace metasync::engine
