#include <algorithm>
#include <array>
#include <deque>
#include <format>
#include <ranges>

#include "command.h"
#include "json.h"
#include "metasync/errors.h"
#include "metasync/lake/index_check.h"
#include "metasync/text.h"
#include "plan_text.h"

namespace metasync::cli {
namespace {

constexpr auto kOptions = std::to_array<Option>({
    {.flag = "storage",
     .help = "List every folder, and compare Hudi's metadata table with them file by file."},
    kVerboseOption,
});

/// Notes in the outcome of one of the table's entries where its metadata table is wrong.
void check_metadata_table(const engine::TableSettings& settings, engine::Outcome& outcome) try {
  if (source::is_delta(*engine::open_table(settings))) {
    return;
  }
  std::vector<std::string>& warnings = outcome.plan.warnings;
  const auto check = lake::check_file_index(lake::Table(Location(settings.base_path)));
  if (!check) {
    warnings.push_back(
        std::format("The metadata table was not compared with the storage: {}.", check.error()));
    return;
  }
  const auto note = [&](const std::vector<std::string>& paths, std::string_view side,
                        std::string_view remedy) {
    if (!paths.empty()) {
      constexpr std::size_t kShown = 5;
      outcome.drift = true;
      warnings.push_back(std::format("Only the {} has {}, such as {:n}. {}", side,
                                     text::count_of(paths.size(), "committed file"),
                                     paths | std::views::take(kShown), remedy));
    }
  };
  note(check->only_indexed, "metadata table", "Restore them, or have Hudi rebuild that table.");
  note(check->only_stored, "storage", "Check them with Hudi's own validator.");
} catch (const Error& error) {
  outcome.status = engine::Status::failed;
  outcome.error = error.what();
}

std::vector<std::vector<engine::Outcome>> compare(std::span<const engine::Target> asked,
                                                  bool with_storage) {
  std::deque<engine::TableSettings> all_settings;
  std::vector<engine::Target> targets;
  for (const engine::Target& target : asked) {
    engine::TableSettings& settings = all_settings.emplace_back(*target.settings);
    settings.policy.full = true;
    settings.policy.force_recreate = false;  // Being asked to recreate an entry is no drift.
    settings.policy.comparison = engine::Comparison::never;  // This is one already.
    settings.policy.use_index &= !with_storage;
    targets.push_back({&settings, target.catalog});
  }
  std::vector<std::vector<engine::Outcome>> all = engine::plan_targets(targets);
  for (engine::Outcome& outcome : all | std::views::join) {
    outcome.drift |= outcome.is_gone;
  }
  auto outcomes = all | std::views::join;
  const auto first = std::ranges::find_if(outcomes, [](const engine::Outcome& outcome) {
    return outcome.error.empty() && !outcome.is_gone && !outcome.is_absent;
  });
  if (with_storage && first != outcomes.end()) {
    check_metadata_table(*asked.front().settings, *first);
  }
  return all;
}

void run(Context& context) {
  const DiffStyle style{.palette = context.palette, .verbose = context.options.contains("verbose")};
  const auto rows = for_each_outcome(
      context,
      [&](std::span<const engine::Target> asked) {
        return compare(asked, context.options.contains("storage"));
      },
      [&](const OutcomeRow& row) { print(verify_text(row, style)); });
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
    .options = kOptions,
    .run = run};

}  // namespace metasync::cli
