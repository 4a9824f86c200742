#include <tuple>

#include "command.h"
#include "json.h"
#include "metasync/errors.h"
#include "plan_text.h"
#include "progress.h"

namespace metasync::cli {
namespace {

constexpr Option kDryRunOption{.flag = "dry-run",
                               .help = "Write nothing, and print what `metasync plan` does."};

/// A metastore takes about as long over a connection's first read as a store over one request.
bool gains_by_early_call(const config::Config& config) {
  if (config.jobs.size() != 1 || !config.roots.empty()) {
    return false;
  }
  const config::Job& job = config.jobs.front();
  return catalog::back_end_of(*job.endpoint).mode.empty() && job.endpoint->jdbc_url.empty() &&
         !Location(job.table.base_path).is_local();
}

void call_early(catalog::MetaSyncOperations& catalog) try {
  std::ignore = catalog.database_exists("default");
} catch (const CatalogUnavailable&) {
  throw;  // Or the run would wait for it a second time.
} catch (const CatalogError&) {
  return;  // The user may have no right to that database.
}

void run(Context& context) {
  if (context.options.contains("dry-run")) {
    kPlanCommand.run(context);
    return;
  }
  // Bars of tables that run side by side would draw over one another.
  const config::Config& config = context.config;
  const bool is_alone = config.process.parallel == 1 || config.has_one_table();
  report::AuditLog audit_log(config.process.audit_log);
  // Only the audit log needs a lone table's name before its run.
  context.reads_names = !config.has_one_table() || !config.process.audit_log.empty();
  const auto rows = for_each_outcome(
      context,
      [&](std::span<const engine::Target> targets) {
        Progress progress;
        engine::Environment environment;
        if (gains_by_early_call(config)) {
          environment.while_opening = [&] { call_early(*targets.front().catalog); };
        }
        if (is_alone) {
          environment.progress = std::bind_front(&Progress::show, &progress);
        }
        return engine::sync_targets(targets, environment);
      },
      [&](const OutcomeRow& row) { print(sync_text(row, context.palette)); }, &audit_log);
  if (context.json) {
    print(sync_json(rows));
  }
}

}  // namespace

const Command kSyncCommand{
    .name = "sync",
    .summary = "Bring the catalog up to date.",
    .details = "Only --base-path and --metastore-uris are needed: the table itself says the rest.",
    .examples =
        {{{"Sync one table.", "--base-path /lake/trips --metastore-uris thrift://hms:9083"},
          {"Sync every table under a folder, each into the database named after its parent folder.",
           "--root /lake --database '{parent}' --metastore-uris thrift://hms:9083"}}},
    .usual_flags =
        "base-path root from-catalog config metastore-uris jdbc-url database table full json",
    .options = {&kDryRunOption, 1},
    .run = run};

}  // namespace metasync::cli
