#include "command.h"
#include "json.h"
#include "plan_text.h"
#include "progress.h"

namespace metasync::cli {
namespace {

std::vector<engine::Outcome> sync_with_progress(const engine::TableSettings& settings,
                                                catalog::MetaSyncOperations& catalog) {
  Progress progress;
  return engine::sync_table(settings, catalog,
                            {.progress = std::bind_front(&Progress::show, &progress)});
}

void run(Context& context) {
  // Bars of tables that run side by side would draw over one another.
  const config::Config& config = context.config;
  const bool is_alone =
      config.process.parallel == 1 || (config.roots.empty() && config.jobs.size() == 1);
  const auto rows = for_each_table<engine::Outcome>(
      context,
      [&](const engine::TableSettings& settings, catalog::MetaSyncOperations& catalog) {
        return rows_of(is_alone ? sync_with_progress(settings, catalog)
                                : engine::sync_table(settings, catalog),
                       context.verdict);
      },
      [&](const OutcomeRow& row) { print(sync_text(row, context.palette)); });
  if (context.json) {
    print(sync_json(rows));
  }
}

}  // namespace

const Command kSyncCommand{
    .name = "sync",
    .summary = "Bring the catalog up to date.",
    .details = "Only --base-path and --metastore-uris are needed: the table itself says the rest.",
    .run = run};

}  // namespace metasync::cli
