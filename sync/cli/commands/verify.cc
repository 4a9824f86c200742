#include <algorithm>
#include <deque>
#include <ranges>

#include "command.h"
#include "json.h"
#include "plan_text.h"

namespace metasync::cli {
namespace {

std::vector<std::vector<engine::Outcome>> compare(std::span<const engine::Target> asked) {
  std::deque<engine::TableSettings> all_settings;
  std::vector<engine::Target> targets;
  for (const engine::Target& target : asked) {
    engine::TableSettings& settings = all_settings.emplace_back(*target.settings);
    settings.policy.full = true;
    settings.policy.force_recreate = false;  // Being asked to recreate an entry is no drift.
    settings.policy.comparison = engine::Comparison::never;  // This is one already.
    targets.push_back({&settings, target.catalog});
  }
  std::vector<std::vector<engine::Outcome>> all = engine::plan_targets(targets);
  for (engine::Outcome& outcome : all | std::views::join) {
    outcome.drift |= outcome.is_gone;
  }
  return all;
}

void run(Context& context) {
  const DiffStyle style{.palette = context.palette, .verbose = context.options.contains("verbose")};
  const auto rows = for_each_outcome(
      context, compare, [&](const OutcomeRow& row) { print(verify_text(row, style)); });
  if (std::ranges::any_of(rows, [](const OutcomeRow& row) { return row.result.drift; })) {
    context.exit_status.note_drift();
  }
  if (context.json) {
    print(plan_json(rows));
  }
}

}  // namespace

const Command kVerifyCommand{
    .name = "verify",
    .summary = "Compare the catalog with the lake in full, and report drift.",
    .details = "It writes nothing, and exits with 3 on drift. `sync --full` repairs it.",
    .examples = {{{"Check one table.",
                   "--base-path /lake/trips --metastore-uris thrift://hms:9083"},
                  {"Check every table of a config file, and print the result as JSON.",
                   "--config tables.yaml --json"}}},
    .usual_flags = "base-path root from-catalog config metastore-uris jdbc-url database table json",
    .options = {&kVerboseOption, 1},
    .run = run};

}  // namespace metasync::cli
