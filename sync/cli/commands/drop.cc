#include "metasync/engine/drop.h"

#include <algorithm>
#include <array>
#include <format>
#include <set>

#include "command.h"
#include "json.h"
#include "log.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::cli {
namespace {

constexpr std::array kOptions{
    Option{.flag = "yes", .help = "Drop several tables without asking."},
    Option{.flag = "dry-run", .help = "Drop nothing, and list the entries that would go."}};

bool has_several(std::span<const runner::ResolvedJob> tables) {
  std::set<std::string_view> paths;
  for (const runner::ResolvedJob& table : tables) {
    if (table.job.enabled) {
      paths.insert(table.job.table.base_path);
    }
  }
  return paths.size() > 1;
}

/// What is to become of one table in one catalog.
struct Step {
  engine::DropPlan plan;
  std::string error;
};

/// Calls `work` for each table that has not failed yet.
void take_steps(Context& context, std::span<const runner::ResolvedJob> tables,
                std::vector<Step>& steps,
                const std::function<void(std::size_t, const engine::Target&)>& work) {
  run_tables(
      context, tables, /*together=*/false,
      [&](const TargetGroup& group) {
        if (const std::size_t index = group.indexes.front(); steps[index].error.empty()) {
          work(index, group.targets.front());
        }
      },
      [&](std::size_t index, const std::string& error) {
        steps[index].error = error.empty() ? steps[index].error : error;
      });
}

std::vector<Row<bool>> rows_for(const runner::ResolvedJob& table, const Step& step) {
  Row<bool> row{.name = table.name,
                .base_path = table.job.table.base_path,
                .target = table.job.target,
                .skipped = !table.job.enabled,
                .error = step.error};
  if (!step.error.empty() || step.plan.entries.empty()) {
    return {row};
  }
  std::vector<Row<bool>> rows;
  row.result = true;
  for (const catalog::TableName& name : step.plan.entries) {
    row.name = name;
    rows.push_back(row);
  }
  return rows;
}

/// Throws unless the user agrees.
void confirm(std::span<const runner::ResolvedJob> tables, std::span<const Step> steps) {
  std::string list;
  std::size_t count = 0;
  for (std::size_t index = 0; index < tables.size(); ++index) {
    for (const Row<bool>& row : rows_for(tables[index], steps[index])) {
      list += row.result ? std::format("  {}\n", label(row)) : "";
      count += row.result ? 1 : 0;
    }
  }
  if (count == 0) {
    return;
  }
  const std::optional<bool> answer =
      ask(std::format("This would drop {}:\n{}", text::count_of(count, "catalog table"), list),
          "Drop them?");
  if (!answer) {
    throw ConfigError(
        "Nothing was dropped. Pass --yes to drop several tables, or pick one with --table or "
        "--base-path.");
  }
  if (!*answer) {
    throw Error("Nothing was dropped, since the answer was not yes.");
  }
}

void drop(const runner::ResolvedJob& table, const engine::DropPlan& plan,
          const engine::Target& target) {
  const std::string unrecorded = engine::apply_drop(plan, *target.settings, *target.catalog);
  if (plan.entries.empty() || !plan.has_lake) {
    return;
  }
  const std::string name = plan.entries.back().text();
  if (!unrecorded.empty()) {
    log(LogLevel::warning,
        std::format("{}: the next sync creates it again, even under a root. {}", name, unrecorded));
  } else if (table.job.discovery.root.empty()) {
    log(LogLevel::info, name + ": a sync that lists this table creates it again.");
  }
}

void show(const Row<bool>& row, std::string_view dropped) {
  std::string_view state = row.result ? dropped : "not in the catalog";
  if (row.skipped || !row.error.empty()) {
    state = row.skipped ? "skipped" : "failed";
  }
  print(std::format("{}: {}\n", label(row), state));
}

void run(Context& context) {
  if (std::ranges::any_of(context.config.all_jobs(),
                          [](const config::Job* job) { return job->discovery.from_catalog; })) {
    throw ConfigError(
        "Tables that come from the catalog are their owners' to drop. To drop one anyway, give "
        "only --database, --table and the catalog.");
  }
  runner::check_endpoints(context.config);
  const std::vector<runner::ResolvedJob> tables = tables_of_shard(context);
  std::vector<Step> steps(tables.size());
  take_steps(context, tables, steps, [&](std::size_t index, const engine::Target& target) {
    steps[index].plan = engine::plan_drop(*target.settings, *target.catalog);
  });
  const bool is_dry_run = context.options.contains("dry-run");
  if (!is_dry_run) {
    report::AuditLog audit_log(context.config.process.audit_log);
    if (has_several(tables) && !context.options.contains("yes")) {
      confirm(tables, steps);
    }
    take_steps(context, tables, steps, [&](std::size_t index, const engine::Target& target) {
      drop(tables[index], steps[index].plan, target);
      audit(context, tables[index], [&](const auto& subject) {
        audit_log.record_drop(subject, steps[index].plan.entries);
      });
    });
  }
  std::vector<Row<bool>> rows;
  for (std::size_t index = 0; index < tables.size(); ++index) {
    rows.append_range(rows_for(tables[index], steps[index]));
  }
  if (context.json) {
    print(drop_json(rows, is_dry_run));
  } else {
    for (const Row<bool>& row : rows) {
      show(row, is_dry_run ? "would be dropped" : "dropped");
    }
  }
}

}  // namespace

const Command kDropCommand{
    .name = "drop",
    .summary = "Remove a table's catalog entries, never its data.",
    .details = "The lake may be gone already. Before it drops several tables, it asks.",
    .examples = {{{"Drop the entries that point at a table.",
                   "--base-path /lake/trips --metastore-uris thrift://hms:9083"},
                  {"Drop an entry by its name.",
                   "--database sales --table trips --metastore-uris thrift://hms:9083"}}},
    .usual_flags = "base-path config metastore-uris jdbc-url database table json",
    .options = kOptions,
    .base_path_optional = true,
    .run = run};

}  // namespace metasync::cli
