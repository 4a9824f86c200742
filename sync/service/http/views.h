#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "metasync/lake/delta.h"
#include "metasync/lake/table.h"
#include "service/worker_context.h"

/// The JSON of the routes, as conf/openapi.yaml describes it. Passwords are masked.
namespace metasync::service::views {

struct Totals {
  std::array<std::size_t, kHealthNames.size()> by_health{};
  double longest_lag_seconds = 0;
  std::size_t matching = 0;
};

[[nodiscard]] std::string table_in_list(const TableStatus& status);
/// `list` holds those, with commas between them.
[[nodiscard]] std::string tables(std::string list, const Totals& totals, const Overview& overview);
[[nodiscard]] std::string table(const TableStatus& status);
[[nodiscard]] std::string timeline(const lake::Table& table);
[[nodiscard]] std::string markers(const lake::Table& table);
/// A Delta table shows its last few commits, and has no unfinished writes to show.
[[nodiscard]] std::string timeline(const lake::delta::Table& table);
[[nodiscard]] std::string markers(const lake::delta::Table& table);
/// Each list of partitions is cut to its first 100; the counts are whole.
[[nodiscard]] std::string plan(WorkerContext::Preview preview);
[[nodiscard]] std::string history(std::span<const History::Sample> samples);
[[nodiscard]] std::string synced(const std::optional<std::string>& commit);
/// An object with one field.
[[nodiscard]] std::string field(std::string_view name, std::string_view text);

}  // namespace metasync::service::views
