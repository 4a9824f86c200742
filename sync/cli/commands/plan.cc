#include <array>

#include "command.h"
#include "json.h"
#include "metasync/errors.h"
#include "metasync/text.h"
#include "plan_text.h"

namespace metasync::cli {
namespace {

constexpr std::array kOptions{
    Option{.flag = "format", .placeholder = "FORMAT", .help = "text or json. Default: text."},
    kVerboseOption};

void choose_format(Context& context) {
  const std::string format = text::lower(text::trim(context.options["format"]));
  if (format == "sql") {
    throw ConfigError("--format sql is not supported. Use text or json.");
  }
  if (!format.empty() && format != "text" && format != "json") {
    throw ConfigError("--format takes text or json.");
  }
  context.json = context.json || format == "json";
}

void run(Context& context) {
  choose_format(context);
  const DiffStyle style{.palette = context.palette, .verbose = context.options.contains("verbose")};
  const auto rows = for_each_table<engine::Outcome>(
      context,
      [&](const engine::TableSettings& settings, catalog::MetaSyncOperations& catalog) {
        return report(engine::plan_table(settings, catalog), context.verdict);
      },
      [&](const OutcomeRow& row) { print(plan_text(row, style)); });
  if (context.json) {
    print(plan_json(rows));
  }
}

}  // namespace

const Command kPlanCommand{.name = "plan",
                           .summary = "Show what sync would do.",
                           .details = "It writes nothing, and takes the same settings as sync.",
                           .options = kOptions,
                           .run = run};

}  // namespace metasync::cli
