#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/model.h"
#include "metasync/lake/table_config.h"

namespace metasync::engine {

/// A way to read values, still encoded, from a partition's relative path.
struct Extractor {
  /// Nullopt if the path is not of the expected form.
  std::function<std::optional<catalog::PartitionValues>(std::string_view path)> extract;
  std::string form;  // That form, for messages.
};

/// One of Hudi's PartitionValueExtractor classes. Throws ConfigError for any other.
[[nodiscard]] Extractor hudi_extractor(std::string_view class_name);

[[nodiscard]] bool is_non_partitioned_extractor(std::string_view class_name);

/// One value per group of a regular expression that matches the whole path.
/// Throws ConfigError if it is malformed or does not have `keys` groups.
[[nodiscard]] Extractor pattern_extractor(const std::string& pattern, std::size_t keys);

/// For when the user names none. It gives the same values as the class that a writer would infer,
/// and also reads paths that fail there: a value with "=", and a time that spans folders beside
/// other fields.
[[nodiscard]] Extractor inferred_extractor(std::vector<lake::PartitionField> fields,
                                           std::optional<bool> hive_style);

/// The keys of a path such as "year=2020/month=2"; none unless every folder has one.
[[nodiscard]] std::vector<std::string> hive_style_keys(std::string_view path);

}  // namespace metasync::engine
