#include "metasync/engine/status.h"

#include <format>

#include "command.h"
#include "json.h"
#include "log.h"
#include "metasync/engine/names.h"
#include "metasync/text.h"

namespace metasync::cli {
namespace {

using LagRow = Row<engine::Lag>;

std::string rough(std::chrono::seconds time) {
  const auto seconds = time.count();
  if (seconds < 120) {
    return std::format("{}s", seconds);
  }
  if (seconds < 7200) {
    return std::format("{}m", seconds / 60);
  }
  return seconds < 172'800 ? std::format("{}h", seconds / 3600)
                           : std::format("{}d", seconds / 86'400);
}

std::string lag_text(const LagRow& row) {
  const engine::Lag& lag = row.result;
  if (row.skipped || !row.error.empty()) {
    return row.skipped ? "skipped" : "failed";
  }
  if (!lag.exists) {
    return "not in the catalog";
  }
  return lag.commits_behind == 0
             ? "none"
             : std::format("{}, {}", text::count_of(lag.commits_behind, "commit"),
                           rough(lag.time_behind));
}

std::vector<LagRow> measure(const engine::TableSettings& settings,
                            catalog::MetaSyncOperations& catalog) try {
  std::vector<LagRow> rows;
  for (const engine::Lag& lag : engine::measure_lag(settings, catalog)) {
    rows.push_back({.name = lag.name, .result = lag});
  }
  return rows;
} catch (const engine::TableGone& gone) {
  const catalog::TableName name = engine::common_name(settings.search.entries);
  log(LogLevel::warning, std::format("{}: {}", name.text(), gone.what()));
  return {{.name = name, .skipped = true}};
}

void run(Context& context) {
  std::vector<std::vector<std::string>> lines{{"TABLE", "LAST COMMIT", "LAST SYNCED", "LAG"}};
  const auto rows = for_each_table<engine::Lag>(context, measure, [&](const LagRow& row) {
    lines.push_back({label(row), row.result.last_commit.value_or("-"),
                     printable(row.result.last_synced.value_or("-")), lag_text(row)});
  });
  print(context.json ? status_json(rows) : align(lines));
}

}  // namespace

const Command kStatusCommand{
    .name = "status",
    .summary = "Show each table's last commit, last synced commit and lag.",
    .details =
        "It reads only the timeline's listing and the entries; verify checks the partitions.",
    .examples = {{{"Show how far one table's entry is behind.",
                   "--base-path /lake/trips --metastore-uris thrift://hms:9083"},
                  {"Show that for every table of a config file.", "--config tables.yaml"}}},
    .usual_flags = "base-path root from-catalog config metastore-uris jdbc-url database table json",
    .run = run};

}  // namespace metasync::cli
