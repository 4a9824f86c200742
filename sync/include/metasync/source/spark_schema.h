#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "metasync/catalog/model.h"
#include "metasync/lake/schema.h"
#include "metasync/source/settings.h"

namespace metasync::source {

/// A table as Spark's data source reads it from the table's parameters.
struct SparkTable {
  std::string provider;
  lake::Schema columns;  // The partition keys last.
  std::size_t key_count = 0;
  // These name columns in lower case.
  std::set<std::string> managed_comments;  // Their comments are ours to set or clear.
  std::set<std::string> kept_types;        // A type that is stored for them stays.
  /// The fields inside them get the schema's comments and, if true, lose any other.
  std::map<std::string, bool> nested_comments;
};

/// Writes Spark's parameters as Hudi's tool does, leaving no stale part. What others put in a
/// column's metadata stays, and follows a rename.
void put_spark_parameters(const SparkTable& table, const MappingSettings& settings,
                          catalog::Properties& parameters);

/// Whether Spark SQL made the entry, as far as `settings` leave that to be seen.
[[nodiscard]] bool is_made_by_spark(const catalog::Table& entry, const MappingSettings& settings);

/// The comment of each column in Spark's stored schema, by its name in lower case.
[[nodiscard]] catalog::Properties spark_comments(const catalog::Properties& parameters);

void erase_spark_parameters(catalog::Properties& parameters);

}  // namespace metasync::source
