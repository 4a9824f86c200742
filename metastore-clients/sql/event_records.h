#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "sql/entry.h"

/// The whole records that events hold, as a metastore would read them from these rows. Each is in
/// Thrift's JSON protocol.
namespace metasync::catalog::sql {

[[nodiscard]] std::string database_record(Session& session, Id database);
[[nodiscard]] std::string table_record(Session& session, const Entry& entry);

struct PartitionRecord {
  PartitionValues values;
  std::string json;
};

[[nodiscard]] std::map<Id, PartitionRecord> partition_records(Session& session, const Entry& entry,
                                                              const Ids& partitions);

/// What the records of partitions that were added at `time` have in common. A list of values goes
/// between the first two pieces, and a location between the last two.
[[nodiscard]] std::array<std::string, 3> new_partition_pieces(Session& session, const Entry& entry,
                                                              std::int64_t time);

/// A partition's values, as its record has them.
[[nodiscard]] std::string values_json(const PartitionValues& values);

}  // namespace metasync::catalog::sql
