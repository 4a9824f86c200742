#include "engine/mapping/extractors.h"

#include <algorithm>
#include <chrono>
#include <format>
#include <span>

#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using Values = std::optional<catalog::PartitionValues>;

std::string_view short_name(std::string_view class_name) {
  // Hudi has kept these classes in each of these packages.
  for (const std::string_view package :
       {"org.apache.hudi.hive.", "com.uber.hoodie.hive.", "org.apache.hudi.sync.common.model."}) {
    if (class_name.starts_with(package)) {
      return class_name.substr(package.size());
    }
  }
  return class_name;
}

/// What follows the first "=", or all of it.
std::string_view value_of(std::string_view folder) { return folder.substr(folder.find('=') + 1); }

std::string with_dashes(std::string_view path) {
  std::string value(path);
  std::ranges::replace(value, '/', '-');
  return value;
}

Values multi_part(std::string_view path) {
  catalog::PartitionValues values;
  for (const std::string_view folder : text::split(path, '/')) {
    if (value_of(folder).contains('=')) {
      return std::nullopt;
    }
    values.emplace_back(value_of(folder));
  }
  return values;
}

Values hive_style_part(std::string_view path) {
  return std::ranges::count(path, '=') == 1 ? Values({std::string(value_of(path))}) : std::nullopt;
}

Values single_part(std::string_view path) { return Values({with_dashes(path)}); }

Values slash_encoded_time(std::string_view path, std::size_t parts) {
  if (value_of(path) == catalog::kDefaultPartition) {
    return Values({std::string(catalog::kDefaultPartition)});
  }
  std::vector<unsigned> numbers;
  for (const std::string_view folder : text::split(path, '/')) {
    const std::string_view digits = value_of(folder);
    if (!text::is_digits(digits) || digits.size() > (numbers.empty() ? 4U : 2U)) {
      return std::nullopt;
    }
    numbers.push_back(static_cast<unsigned>(text::to_integer(digits).value_or(0)));
  }
  if (numbers.size() != parts || (parts == 4 && numbers[3] > 23) ||
      !(std::chrono::year(static_cast<int>(numbers[0])) / std::chrono::month(numbers[1]) /
        std::chrono::day(numbers[2]))
           .ok()) {
    return std::nullopt;
  }
  std::string value = std::format("{:04}", numbers.front());
  for (const unsigned number : std::span(numbers).subspan(1)) {
    value += std::format("-{:02}", number);
  }
  return Values({value});
}

/// Each folder with "=" starts a value; one without continues it, as in "day=2024/05/06".
Values keyed_folders(std::string_view path) {
  catalog::PartitionValues values;
  for (const std::string_view folder : text::split(path, '/')) {
    if (folder.contains('=')) {
      values.emplace_back(value_of(folder));
    } else if (values.empty()) {
      return std::nullopt;
    } else {
      values.back().append("/").append(folder);
    }
  }
  return values;
}

/// One folder per field, but a lone field or a time takes all that are left over.
Values plain_folders(std::string_view path, std::span<const lake::PartitionField> fields) {
  if (fields.size() == 1) {
    return single_part(path);
  }
  const std::vector<std::string_view> folders = text::split(path, '/');
  if (folders.size() < fields.size()) {
    return std::nullopt;
  }
  std::size_t spare = folders.size() - fields.size();
  const bool one_time = std::ranges::count_if(fields, &lake::PartitionField::from_time) == 1;
  catalog::PartitionValues values;
  auto folder = folders.begin();
  for (const lake::PartitionField& field : fields) {
    values.emplace_back(*folder++);
    for (; one_time && field.from_time && spare > 0; --spare) {
      values.back().append("-").append(*folder++);
    }
  }
  return spare == 0 ? Values(values) : std::nullopt;
}

}  // namespace

bool is_non_partitioned_extractor(std::string_view class_name) {
  return text::equal_ignoring_case(short_name(class_name), "NonPartitionedExtractor");
}

Extractor hudi_extractor(std::string_view class_name) {
  const auto is = [&](std::string_view name) {
    return text::equal_ignoring_case(short_name(class_name), name);
  };
  if (is("MultiPartKeysValueExtractor")) {
    return {multi_part, "one folder per field, each a value or key=value"};
  }
  if (is("HiveStylePartitionValueExtractor")) {
    return {hive_style_part, "key=value"};
  }
  if (is("SinglePartPartitionValueExtractor")) {
    return {single_part, "one value"};
  }
  if (is("SlashEncodedDayPartitionValueExtractor")) {
    return {[](std::string_view path) { return slash_encoded_time(path, 3); }, "yyyy/MM/dd"};
  }
  if (is("SlashEncodedHourPartitionValueExtractor")) {
    return {[](std::string_view path) { return slash_encoded_time(path, 4); }, "yyyy/MM/dd/HH"};
  }
  if (is_non_partitioned_extractor(class_name)) {
    return {[](std::string_view) { return Values(std::in_place); }, "no partitions"};
  }
  throw ConfigError(std::format(
      "The partition value extractor {:?} is not one of Hudi's, and metasync runs no Java. Give "
      "--partition-pattern instead: a regular expression with one group per partition field.",
      class_name));
}

Extractor inferred_extractor(std::vector<lake::PartitionField> fields,
                             std::optional<bool> hive_style) {
  const char* form =
      hive_style.value_or(false) ? "key=value for each field" : "a folder for each field";
  return {[fields = std::move(fields), hive_style](std::string_view path) {
            // Old tables don't record their style, and a writer may set it either way.
            const bool names_first_field =
                text::lower(path).starts_with(text::lower(fields.front().name) + "=");
            const bool keyed = hive_style.value_or(false) || names_first_field ||
                               (!hive_style && !hive_style_keys(path).empty());
            Values values = keyed ? keyed_folders(path) : plain_folders(path, fields);
            return values || fields.size() == 1 ? values : multi_part(path);
          },
          form};
}

std::vector<std::string> hive_style_keys(std::string_view path) {
  std::vector<std::string> keys;
  for (const std::string_view folder : text::split(path, '/')) {
    if (!folder.contains('=') || folder.starts_with('=')) {
      return {};
    }
    keys.push_back(text::percent_decode(folder.substr(0, folder.find('='))));
  }
  return keys;
}

}  // namespace metasync::engine
