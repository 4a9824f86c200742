#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/hive_type.h"

namespace metasync::engine {

/// What a column's type becomes.
struct TypeChange {
  std::string type;  // The catalog's own spelling if nothing changes.
  bool narrowed = false;
  std::vector<std::string> removed_fields;  // From structs inside it.
};

/// From the type that the catalog has to the one that the lake wants. With `keep_times`,
/// `timestamp` and `bigint` stand for each other at any depth.
[[nodiscard]] TypeChange change_type(const std::string& have, catalog::HiveType want,
                                     bool keep_times);

/// Whether a partition key of this type can hold the value.
[[nodiscard]] bool can_hold(const catalog::HiveType& type, std::string_view value);

}  // namespace metasync::engine
