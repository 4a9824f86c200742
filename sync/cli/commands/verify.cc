#include <algorithm>

#include "command.h"
#include "json.h"
#include "plan_text.h"

namespace metasync::cli {
namespace {

void run(Context& context) {
  const DiffStyle style{.palette = context.palette, .verbose = context.options.contains("verbose")};
  const auto rows = for_each_table<engine::Outcome>(
      context,
      [&](engine::TableSettings settings, catalog::MetaSyncOperations& catalog) {
        settings.policy.full = true;
        settings.policy.force_recreate = false;  // Being asked to recreate an entry is no drift.
        return rows_of(engine::plan_table(settings, catalog), context.verdict);
      },
      [&](const OutcomeRow& row) { print(verify_text(row, style)); });
  if (std::ranges::any_of(rows, [](const OutcomeRow& row) { return row.result.drift; })) {
    context.verdict.note_drift();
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
    .options = {&kVerboseOption, 1},
    .run = run};

}  // namespace metasync::cli
