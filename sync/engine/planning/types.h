#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/hive_type.h"
#include "metasync/lake/schema.h"

namespace metasync::engine {

/// What a column's type becomes.
struct TypeChange {
  std::string type;  // The catalog's own spelling if nothing changes.
  bool narrowed = false;
  std::vector<std::string> removed_fields;  // From structs inside it.
};

/// From the type that the catalog has to the one for the lake's field. Where Hudi's releases or
/// settings differ, the catalog's choice stays, at any depth: `string` for a UUID and, unless
/// `support_timestamp` is given, `timestamp` or `bigint`.
[[nodiscard]] TypeChange change_type(const std::string& have, const lake::Field& field,
                                     std::optional<bool> support_timestamp);

/// Whether an engine may have declared this for a field that Avro can only call int or string.
[[nodiscard]] bool is_finer_than_avro(const catalog::HiveType& type);

/// Whether a partition key of this type can hold the value.
[[nodiscard]] bool can_hold(const catalog::HiveType& type, std::string_view value);

}  // namespace metasync::engine
