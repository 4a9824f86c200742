#pragma once

#include <span>
#include <vector>

#include "sql/entry.h"
#include "sql/event_log.h"

/// A table's partitions. The first six do what MetaSyncOperations says of its own; their paths are
/// relative to `table`, the caller's copy of the entry.
namespace metasync::catalog::sql {

[[nodiscard]] std::vector<PartitionValues> list_partitions(Session& session, const Entry& entry);
[[nodiscard]] std::vector<Partition> get_partitions(Session& session, const Entry& entry,
                                                    const Table& table,
                                                    std::span<const PartitionValues> values);
void add_partitions(Session& session, EventLog& log, const Entry& entry, const Table& table,
                    std::span<const Partition> partitions);
void update_partitions(Session& session, EventLog& log, const Entry& entry, const Table& table,
                       std::span<const Partition> partitions);
void touch_partitions(Session& session, EventLog& log, const Entry& entry,
                      std::span<const Partition> partitions);
void remove_partitions(Session& session, EventLog& log, const Entry& entry,
                       std::span<const Partition> partitions);

void remove_all_partitions(Session& session, const Entry& entry);

/// Gives every partition the entry's columns, formats and SerDe parameters.
void cascade(Session& session, const Entry& entry);

}  // namespace metasync::catalog::sql
