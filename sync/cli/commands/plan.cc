#include <algorithm>
#include <array>
#include <format>

#include "command.h"
#include "json.h"
#include "metasync/catalog/script.h"
#include "metasync/errors.h"
#include "metasync/text.h"
#include "plan_summary.h"
#include "plan_text.h"

namespace metasync::cli {
namespace {

constexpr std::array kOptions{
    Option{.flag = "format",
           .placeholder = "FORMAT",
           .help = "text, json, or sql for a Beeline script. Default: text."},
    Option{.flag = "exit-code",
           .help = "Exit with 3 if there are changes, other than to the last synced commit."},
    kVerboseOption};

/// Whether it is sql.
bool choose_format(Context& context) {
  const std::string format = text::lower(text::trim(context.options["format"]));
  if (!format.empty() && format != "text" && format != "json" && format != "sql") {
    throw ConfigError("--format takes text, json or sql.");
  }
  if (format == "sql" && context.json) {
    throw ConfigError("--format sql and --json ask for different output. Leave one out.");
  }
  context.json = context.json || format == "json";
  return format == "sql";
}

/// The key of a secret parameter that the plan's script sets, or "".
std::string secret_set_by(const std::string& script, const engine::Plan& plan) {
  for (const auto part : {&catalog::Table::parameters, &catalog::Table::serde_parameters}) {
    // A partition is given all of its table's SerDe parameters.
    const bool sets_all =
        !plan.before || plan.entry == engine::EntryChange::recreate ||
        (part == &catalog::Table::serde_parameters && script.contains("SET SERDEPROPERTIES"));
    for (const auto& parameter : plan.after.*part) {
      const auto& [key, value] = parameter;
      if (!key.starts_with("metasync.") && redact_parameter(key, value) != value &&
          (sets_all || !std::ranges::contains(*plan.before.*part, parameter))) {
        return key;
      }
    }
  }
  return "";
}

/// With *** in its place, the script would write that to the catalog.
void refuse_secrets(const std::string& script, const OutcomeRow& row) {
  const std::string key = secret_set_by(script, row.result.plan);
  if (!key.empty() || redact(script) != script) {
    throw CatalogRefusal(std::format(
        "{}: the script would show the secret in {}, so none is printed. Use `metasync sync`.",
        row.name.text(),
        key.empty() ? "a comment or a location" : std::format("the parameter {:?}", key)));
  }
}

/// Runs the sync itself, on a catalog that only writes the statements down. A table that fails
/// adds none of them, unless only a part of its plan is refused.
std::vector<Row<std::string>> write_script(const engine::TableSettings& settings,
                                           catalog::MetaSyncOperations& catalog,
                                           ExitStatus& exit_status) {
  std::vector<OutcomeRow> rows;
  const std::string script = catalog::hiveql_script(catalog, [&](auto& recorder) {
    rows = rows_of(engine::sync_table(settings, recorder), exit_status);
  });
  for (const OutcomeRow& row : rows) {
    if (!row.error.empty() && !is_partly_refused(row.result.plan)) {
      return {};
    }
    refuse_secrets(script, row);
  }
  std::string heading;
  for (const OutcomeRow& row : rows) {
    heading +=
        std::format("-- {}: {}\n", label(row.name, ""), engine::to_string(row.result.status));
  }
  return {{.result = heading + script}};
}

void run(Context& context) {
  const bool tells_changes = context.options.contains("exit-code");
  if (choose_format(context)) {
    if (tells_changes) {
      throw ConfigError("--exit-code does not go with --format sql. Leave one out.");
    }
    const std::vector<const config::Job*> jobs = context.config.all_jobs();
    if (std::ranges::adjacent_find(jobs, {}, &config::Job::entry) != jobs.end()) {
      throw ConfigError("--format sql writes a script for one catalog. Choose it with --targets.");
    }
    for_each_table<std::string>(
        context,
        [&](const engine::TableSettings& settings, catalog::MetaSyncOperations& catalog) {
          return write_script(settings, catalog, context.exit_status);
        },
        [](const Row<std::string>& row) { print(row.result); });
    return;
  }
  const DiffStyle style{.palette = context.palette, .verbose = context.options.contains("verbose")};
  const auto rows = for_each_outcome(
      context, [](auto targets) { return engine::plan_targets(targets); },
      [&](const OutcomeRow& row) { print(plan_text(row, style)); });
  if (context.json) {
    print(plan_json(rows));
  } else if (!context.config.has_one_table()) {
    print(summary_text(rows));
  }
  // A failure or a refusal keeps its own code.
  if (tells_changes && context.exit_status.exit_code() == ExitCode::done &&
      std::ranges::any_of(rows, [](const auto& row) { return changes_entry(row.result.plan); })) {
    context.exit_status.note_drift();
  }
}

}  // namespace

const Command kPlanCommand{
    .name = "plan",
    .summary = "Show what sync would do.",
    .details = "It writes nothing, and takes the same settings as sync.",
    .examples = {{{"Show what would change for one table.",
                   "--base-path /lake/trips --metastore-uris thrift://hms:9083"},
                  {"Print the changes as HiveQL statements.",
                   "--base-path /lake/trips --metastore-uris thrift://hms:9083 --format sql"}}},
    .usual_flags =
        "base-path root from-catalog config metastore-uris jdbc-url database table full json",
    .options = kOptions,
    .run = run};

}  // namespace metasync::cli
