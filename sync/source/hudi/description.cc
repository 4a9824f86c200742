#include <algorithm>
#include <array>
#include <utility>

#include <nlohmann/json.hpp>

#include "metasync/catalog/publisher.h"
#include "metasync/text.h"
#include "source/avro_text.h"
#include "source/hudi/source.h"

namespace metasync::source::hudi {
namespace {

using Json = nlohmann::ordered_json;

/// Hudi writes the name of its enum's constant.
constexpr std::array<std::string_view, lake::kNewestTableVersion + 1> kVersionNames{
    "ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"};
static_assert(!kVersionNames.back().empty());

/// As Hudi declares a field that it adds to a writer's schema.
Json added_field(const std::string& name) {
  return {
      {"name", name}, {"type", Json::array({"null", "string"})}, {"doc", ""}, {"default", nullptr}};
}

/// The recorded schema, else one made from a Parquet footer's, with the meta fields first.
std::string avro_schema(lake::Snapshot& snapshot, bool with_meta_fields) {
  Json record = Json::parse(snapshot.avro_schema(), nullptr, /*allow_exceptions=*/false);
  if (!record.contains("fields")) {
    const std::string& name = snapshot.table().config().name;
    record = Json::parse(to_avro_schema(snapshot.schema(), name + "_record", "hoodie." + name));
  }
  Json fields = Json::array();
  for (const lake::Field& meta : with_meta_fields ? lake::meta_fields() : lake::Schema()) {
    fields.push_back(added_field(meta.name));
  }
  for (Json& field : record["fields"]) {
    if (!std::ranges::contains(lake::meta_fields(), field.value("name", ""), &lake::Field::name)) {
      fields.push_back(std::move(field));
    }
  }
  // A writer may drop the partition columns from its schema. A name with a dot is a nested field.
  for (const lake::PartitionField& key : snapshot.table().config().partition_fields) {
    if (!key.name.contains('.') && !key.name.starts_with("_hoodie_") &&
        std::ranges::none_of(fields, [&](const Json& field) {
          return text::equal_ignoring_case(field.value("name", ""), key.name);
        })) {
      fields.push_back(added_field(key.name));
    }
  }
  record["fields"] = std::move(fields);
  return record.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

catalog::Properties describe_table(lake::Snapshot& snapshot, const MappingSettings& settings) {
  const lake::TableConfig& config = snapshot.table().config();
  catalog::Properties parameters;
  parameters.emplace("hudi.table.type", to_string(config.type));
  parameters.emplace("hudi.table.version",
                     kVersionNames.at(static_cast<std::size_t>(config.version)));
  parameters.emplace(catalog::kAvroSchemaKey, avro_schema(snapshot, !settings.omit_meta_fields));
  return parameters;
}

}  // namespace metasync::source::hudi
