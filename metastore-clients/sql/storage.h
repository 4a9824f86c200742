#pragma once

#include <string>
#include <vector>

#include "sql/entry.h"

/// Storage descriptors. Each table and partition has its own, with a SerDe of its own.
namespace metasync::catalog::sql {

/// The rows for a new table, with no columns or SerDe parameters yet.
[[nodiscard]] StorageIds create_storage(Session& session, const Table& table);

/// One copy of the table's storage for each partition, sharing its column descriptor. Returns the
/// first of their ids, which are consecutive.
[[nodiscard]] Id copy_storage(Session& session, const Entry& entry,
                              const std::vector<NewPartition>& partitions);

void set_columns(Session& session, const Ids& descriptors, Id columns);
// These two write only the rows that differ. `serdes` are sorted.
void set_formats(Session& session, const Ids& descriptors, const Ids& serdes,
                 const Formats& formats);
void set_serde_parameters(Session& session, const Ids& serdes, const Properties& parameters);

/// Deletes these descriptors and all that they own. That leaves out the column descriptors.
void delete_storage(Session& session, const Ids& descriptors);

}  // namespace metasync::catalog::sql
