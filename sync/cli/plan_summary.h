#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "command.h"

namespace metasync::cli {

/// How often one kind of change is among the plans of many entries.
struct SummaryLine {
  std::string_view key;  // In JSON.
  std::string_view label;
  std::size_t entries = 0;
  std::size_t changes = 0;
};

/// Every kind, also those that don't occur. An entry counts under each kind that it has.
[[nodiscard]] std::vector<SummaryLine> summarize(std::span<const OutcomeRow> rows);

[[nodiscard]] std::string summary_text(std::span<const OutcomeRow> rows);

/// Whether the plan does more than record new commits, and take the entry over.
[[nodiscard]] bool changes_entry(const engine::Plan& plan);

}  // namespace metasync::cli
