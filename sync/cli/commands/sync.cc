#include <memory>
#include <utility>

#include "command.h"
#include "json.h"
#include "plan_text.h"
#include "progress.h"

namespace metasync::cli {
namespace {

constexpr Option kDryRunOption{.flag = "dry-run",
                               .help = "Write nothing, and print what `metasync plan` does."};

void run(Context& context) {
  if (context.options.contains("dry-run")) {
    kPlanCommand.run(context);
    return;
  }
  // Bars of tables that run side by side would draw over one another.
  const config::Config& config = context.config;
  const bool is_alone = config.process.parallel == 1 || config.has_one_table();
  report::AuditLog audit_log(config.process.audit_log);
  // A lone table is synced as soon as its name has been read, so it need not be opened twice.
  const auto opened = std::make_shared<std::shared_ptr<const source::Source>>();
  if (config.jobs.size() == 1 && config.roots.empty()) {
    context.environment.open_source = [opened](const auto&... arguments) {
      return *opened = source::open(arguments...);
    };
  }
  const auto rows = for_each_outcome(
      context,
      [&](std::span<const engine::Target> targets) {
        Progress progress;
        engine::Environment environment;
        environment.open_source = [opened](const auto&... arguments) {
          return *opened ? std::exchange(*opened, nullptr) : source::open(arguments...);
        };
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
