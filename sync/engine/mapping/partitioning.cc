#include "engine/mapping/partitioning.h"

#include <algorithm>
#include <cctype>
#include <format>

#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using Fields = std::vector<lake::PartitionField>;

Fields given_fields(const PartitionSettings& settings, const lake::TableConfig& config) {
  Fields fields;
  for (const std::string& given : settings.fields) {
    lake::PartitionField field = lake::PartitionField::parse(given);
    field.from_time |= std::ranges::any_of(config.partition_fields, [&](const auto& recorded) {
      return recorded.from_time && text::equal_ignoring_case(recorded.name, field.name);
    });
    fields.push_back(std::move(field));
  }
  return fields;
}

Fields fields_from_paths(lake::Snapshot& snapshot) {
  const std::string path = snapshot.any_partition().value_or("");
  Fields fields;
  for (std::string& key : hive_style_keys(path)) {
    fields.push_back({.name = std::move(key)});
  }
  if (fields.empty() && !path.empty()) {
    throw ConfigError(std::format(
        "{:?} has the partition {:?}, but neither it nor hoodie.properties names the partition "
        "fields. Name them with --partitioned-by.",
        snapshot.table().location().text(), path));
  }
  return fields;
}

Fields choose_fields(const PartitionSettings& settings, lake::Snapshot& snapshot) {
  const lake::TableConfig& config = snapshot.table().config();
  if (!settings.fields.empty()) {
    return given_fields(settings, config);
  }
  if (is_non_partitioned_extractor(settings.extractor_class) && settings.pattern.empty()) {
    return {};
  }
  return config.partition_fields.empty() ? fields_from_paths(snapshot) : config.partition_fields;
}

Extractor choose_extractor(const PartitionSettings& settings, const lake::TableConfig& config,
                           const Fields& fields) {
  if (!settings.pattern.empty()) {
    return pattern_extractor(settings.pattern, fields.size());
  }
  if (!settings.extractor_class.empty()) {
    return hudi_extractor(settings.extractor_class);
  }
  if (!config.extractor_class.empty() && !is_non_partitioned_extractor(config.extractor_class)) {
    return hudi_extractor(config.extractor_class);
  }
  return inferred_extractor(fields, settings.hive_style ? settings.hive_style : config.hive_style);
}

}  // namespace

Partitioning::Partitioning(const PartitionSettings& settings, lake::Snapshot& snapshot)
    : base_path_(snapshot.table().location().text()),
      fields_(choose_fields(settings, snapshot)),
      time_format_(snapshot.table().config().time_format),
      extractor_(choose_extractor(settings, snapshot.table().config(), fields_)) {
  const bool decode = settings.decode.value_or(snapshot.table().config().url_encoded);
  for (const lake::PartitionField& field : fields_) {
    // Spark SQL encodes a timestamp's path whatever the table says.
    const lake::Field* column = lake::find_field(snapshot.schema(), field.name);
    decode_.push_back(decode ||
                      (column != nullptr && (column->kind == lake::Kind::timestamp ||
                                             column->kind == lake::Kind::local_timestamp)));
  }
}

std::optional<std::string> Partitioning::sample_value(std::size_t field) const {
  if (!fields_.at(field).from_time || time_format_.empty()) {
    return std::nullopt;
  }
  // Ones make a valid year, month, day, hour, minute and second.
  std::string path = time_format_;
  std::ranges::replace_if(path, [](unsigned char c) { return std::isalpha(c) != 0; }, '1');
  if (fields_.size() == 1) {
    for (const std::string& styled : {path, fields_.front().name + "=" + path}) {
      if (const auto values = encoded_values(styled)) {
        return values->front();
      }
    }
  }
  std::ranges::replace(path, '/', '-');
  return path;
}

catalog::Partition Partitioning::partition_at(std::string path) const {
  if (auto values = encoded_values(path)) {
    return {.values = decoded(*std::move(values)), .path = std::move(path)};
  }
  std::vector<std::string> names;
  for (const lake::PartitionField& field : fields_) {
    names.push_back(field.name);
  }
  throw LakeError(std::format(
      "{:?}: the partition path {:?} does not fit the partition fields {:?}, for which it should "
      "be {}. Name the fields with --partitioned-by, or say how to read the path with "
      "--partition-value-extractor or --partition-pattern.",
      base_path_, path, text::join(names, ","), extractor_.form));
}

std::vector<catalog::PartitionValues> Partitioning::spellings(std::string_view path) const {
  const auto values = encoded_values(path);
  if (!values) {
    return {};
  }
  return {decoded(*values), *values};
}

std::optional<catalog::PartitionValues> Partitioning::encoded_values(std::string_view path) const {
  auto values = path.empty() ? std::nullopt : extractor_.extract(path);
  const bool fits = values && values->size() == fields_.size() &&
                    std::ranges::none_of(*values, &std::string::empty);
  return fits ? values : std::nullopt;
}

catalog::PartitionValues Partitioning::decoded(catalog::PartitionValues values) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (decode_[i]) {
      values[i] = text::percent_decode(values[i]);
    }
  }
  return values;
}

}  // namespace metasync::engine
