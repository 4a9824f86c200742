#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include "collect/grouping.h"
#include "metasync/collect/collect.h"
#include "metasync/lake/activity.h"
#include "metasync/lake/delta.h"

/// Each record as a line of JSON, in ASCII and with its secrets masked.
namespace metasync::collect {

struct Counts {
  std::size_t databases = 0;
  std::size_t hudi_tables = 0;
  std::size_t tables = 0;
  std::size_t partitions = 0;
  std::size_t instants = 0;
  std::size_t delta_tables = 0;
  std::size_t delta_commits = 0;
  std::size_t errors = 0;
};

[[nodiscard]] std::string start_record(const Request& request, lake::FileTime now);
[[nodiscard]] std::string database_record(const std::string& database);
/// `version` is the table's own, if its lake was read.
[[nodiscard]] std::string hudi_table_record(const Group& group, std::optional<int> version);
[[nodiscard]] std::string table_record(const Group& group, const catalog::Table& entry);
[[nodiscard]] std::string partition_record(const catalog::Table& entry,
                                           const catalog::Partition& partition);
[[nodiscard]] std::string instant_record(const catalog::TableName& hudi_table,
                                         const lake::Activity& activity);
/// `definition` is null unless its lake was read.
[[nodiscard]] std::string delta_table_record(const catalog::Table& entry,
                                             const lake::delta::Definition* definition);
[[nodiscard]] std::string delta_commit_record(const catalog::TableName& table,
                                              const lake::delta::Commit& commit);
/// Either part of `name` may be empty.
[[nodiscard]] std::string error_record(const catalog::TableName& name, const std::string& message);
[[nodiscard]] std::string end_record(const Counts& counts, lake::FileTime now);

}  // namespace metasync::collect
