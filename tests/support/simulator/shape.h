#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "metasync/catalog/model.h"
#include "support/lake/options.h"
#include "support/simulator/history.h"

namespace metasync::simulator {

/// A column, as the lake and as the catalog must have it.
struct Column {
  std::string name;
  std::string type;  // Hive's, but "timestamp" whatever the settings.
  std::string comment;
};

using Columns = std::vector<Column>;

[[nodiscard]] std::string avro_schema_of(const Columns& columns);

/// A way to partition a table, with the path and values of its partitions written out.
struct Shape {
  std::string name;
  Columns fields;                     // As the table's schema has them.
  std::vector<catalog::Column> keys;  // As the catalog must have them.
  writer::TableOptions options;       // The part that concerns partitioning.
  catalog::Partition (*partition)(std::size_t number);
};

[[nodiscard]] const std::vector<Shape>& shapes();

}  // namespace metasync::simulator
