#include "plan_summary.h"

#include <algorithm>
#include <array>
#include <format>

#include "report/plan_diff.h"

namespace metasync::cli {
namespace {

using engine::ColumnChange;
using engine::EntryChange;
using engine::PartitionChanges;

struct Kind {
  std::string_view key;
  std::string_view label;
  std::size_t (*count)(const OutcomeRow&);
};

std::size_t one_if(bool condition) { return condition ? 1 : 0; }

/// A new entry's columns and parameters are no changes of their own.
template <ColumnChange::Kind Wanted>
std::size_t columns(const OutcomeRow& row) {
  const engine::Plan& plan = row.result.plan;
  return plan.before ? static_cast<std::size_t>(
                           std::ranges::count(plan.columns, Wanted, &ColumnChange::kind))
                     : 0;
}

std::size_t properties(const OutcomeRow& row) {
  const engine::Plan& plan = row.result.plan;
  return plan.before ? report::entry_differences(plan).size() - plan.final_parameters.size() : 0;
}

template <std::vector<catalog::Partition> PartitionChanges::* List>
std::size_t partitions(const OutcomeRow& row) {
  return (row.result.plan.partitions.*List).size();
}

template <EntryChange Wanted>
std::size_t entries(const OutcomeRow& row) {
  return one_if(row.result.plan.entry == Wanted);
}

bool is_quiet(const OutcomeRow& row) {
  return !row.skipped && row.error.empty() && row.result.status != engine::Status::skipped &&
         !changes_entry(row.result.plan);
}

constexpr auto kKinds = std::to_array<Kind>({
    {"unchanged", "no changes",
     [](const auto& row) {
       return one_if(is_quiet(row) && row.result.plan.final_parameters.empty());
     }},
    {"watermarks", "only the last synced commit",
     [](const auto& row) {
       return one_if(is_quiet(row) && !row.result.plan.final_parameters.empty());
     }},
    {"created", "entries created", entries<EntryChange::create>},
    {"recreated", "entries recreated", entries<EntryChange::recreate>},
    {"columns_added", "columns added", columns<ColumnChange::Kind::added>},
    {"columns_removed", "columns removed", columns<ColumnChange::Kind::removed>},
    {"columns_retyped", "columns retyped", columns<ColumnChange::Kind::retyped>},
    {"comments", "comments changed", columns<ColumnChange::Kind::commented>},
    {"properties", "properties, formats or locations changed", properties},
    {"partitions_added", "partitions added", partitions<&PartitionChanges::add>},
    {"partitions_moved", "partitions moved", partitions<&PartitionChanges::move>},
    {"partitions_refreshed", "partitions refreshed", partitions<&PartitionChanges::refresh>},
    {"partitions_touched", "partitions touched", partitions<&PartitionChanges::touch>},
    {"partitions_dropped", "partitions dropped", partitions<&PartitionChanges::drop>},
    {"partitions_withheld", "drops withheld", partitions<&PartitionChanges::withheld>},
    {"refused", "changes refused", [](const auto& row) { return row.result.plan.refusals.size(); }},
    {"failed", "failed",
     [](const auto& row) {
       const engine::Plan& plan = row.result.plan;
       return one_if(!row.error.empty() && plan.refusals.empty() &&
                     plan.partitions.withheld.empty());
     }},
    {"table_gone", "its table is gone", [](const auto& row) { return one_if(row.result.is_gone); }},
    {"no_entry", "has no entry", [](const auto& row) { return one_if(row.result.is_absent); }},
    {"skipped", "skipped", [](const auto& row) { return one_if(row.skipped); }},
});

}  // namespace

bool changes_entry(const engine::Plan& plan) {
  return plan.entry != EntryChange::none || !plan.partitions.only_touches();
}

std::vector<SummaryLine> summarize(std::span<const OutcomeRow> rows) {
  std::vector<SummaryLine> lines;
  for (const Kind& kind : kKinds) {
    SummaryLine& line = lines.emplace_back(kind.key, kind.label);
    for (const OutcomeRow& row : rows) {
      const std::size_t count = kind.count(row);
      line.entries += one_if(count > 0);
      line.changes += count;
    }
  }
  return lines;
}

std::string summary_text(std::span<const OutcomeRow> rows) {
  std::vector<std::vector<std::string>> cells{{"SUMMARY", "ENTRIES", "IN ALL"}};
  for (const SummaryLine& line : summarize(rows)) {
    if (line.entries > 0) {
      cells.push_back(
          {std::string(line.label), std::to_string(line.entries), std::to_string(line.changes)});
    }
  }
  return cells.size() > 1 ? "\n" + align(cells) : "";
}

}  // namespace metasync::cli
