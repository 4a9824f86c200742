#pragma once

#include "metasync/catalog/hive_type.h"
#include "metasync/lake/schema.h"

namespace metasync::engine {

/// Hive's type for a field, with names in their own case. A timestamp is `bigint` unless
/// `support_timestamp`.
[[nodiscard]] catalog::HiveType to_hive_type(const lake::Field& field, bool support_timestamp);

}  // namespace metasync::engine
