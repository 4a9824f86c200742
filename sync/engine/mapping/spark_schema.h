#pragma once

#include <set>
#include <string>
#include <string_view>

#include "metasync/catalog/model.h"
#include "metasync/engine/settings.h"
#include "metasync/lake/schema.h"

namespace metasync::engine {

inline constexpr std::string_view kSparkProviderKey = "spark.sql.sources.provider";

/// A table as Spark's data source reads it from the table's parameters.
struct SparkTable {
  lake::Schema columns;  // The partition keys last.
  std::size_t key_count = 0;
  /// The columns, in lower case, whose comments are ours to set or clear.
  std::set<std::string> managed_comments;
};

/// Writes Spark's parameters as Hudi's tool does, leaving no stale part. What others put in a
/// column's metadata stays.
void put_spark_parameters(const SparkTable& table, const MappingSettings& settings,
                          catalog::Properties& parameters);

void erase_spark_parameters(catalog::Properties& parameters);

}  // namespace metasync::engine
