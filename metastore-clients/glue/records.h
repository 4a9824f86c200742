#pragma once

#include <string>

#include "glue/json.h"
#include "metasync/catalog/model.h"

/// Between Glue's records and our model. What the model lacks is carried over from the old record.
namespace metasync::catalog::glue {

/// The parameters of any record.
[[nodiscard]] Properties to_properties(const Json& record);
/// A DatabaseInput that gives `record` these parameters.
[[nodiscard]] Json database_input(const Json& record, const Properties& parameters);

[[nodiscard]] Table to_table(const TableName& name, Json record);
/// A TableInput that makes `base`, which was read or is empty, into `table`.
[[nodiscard]] Json table_input(const Table& table, const Table& base);
/// Of the record that the table was read from. Empty if it has none.
[[nodiscard]] std::string version_of(const Table& table);

/// The values in the list that is named `list`.
[[nodiscard]] PartitionValues values_at(const Json& record, const char* list);
[[nodiscard]] Partition to_partition(const Table& table, const Json& record);
/// What a new partition of the table starts from.
[[nodiscard]] Json model_partition(const Table& table);
/// A PartitionInput that gives `record` the partition's place, and the table's columns and formats.
[[nodiscard]] Json partition_input(const Table& table, const Partition& partition,
                                   const Json& record);
/// A partition's record as it is, with a new time stamp.
[[nodiscard]] Json touched_input(const Json& record);

}  // namespace metasync::catalog::glue
