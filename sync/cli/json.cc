#include "json.h"

#include <unistd.h>

#include "plan_summary.h"
#include "report/json.h"

namespace metasync::cli {
namespace {

using report::array_of;
using report::Json;
using report::or_null;
using report::unless_empty;

std::string dump(const Json& json) {
  // JSON escapes only ASCII's control characters, and a terminal obeys others too.
  const bool ascii_only = is_terminal(STDOUT_FILENO);
  return json.dump(2, ' ', ascii_only, Json::error_handler_t::replace) + "\n";
}

/// {"tables": [...]}. `fill` adds a row's own fields, and returns its status.
template <typename Result, typename Fill>
std::string tables_json(std::span<const Row<Result>> rows, Fill fill, const Json& summary = {}) {
  Json document;
  document["tables"] = array_of(rows, [&](const Row<Result>& row) {
    Json table;
    table["database"] = unless_empty(row.name.database);
    table["table"] = unless_empty(row.name.table);
    table["base_path"] = unless_empty(redact(row.base_path));
    table["target"] = unless_empty(row.target);
    table["status"] = nullptr;
    const std::string_view status = fill(table, row.result);
    table["status"] = row.skipped ? "skipped" : status;
    if (!row.error.empty()) {
      table["status"] = "failed";
    }
    table["error"] = unless_empty(safe_message(row.error));
    return table;
  });
  if (!summary.is_null()) {
    document["summary"] = summary;
  }
  return dump(document);
}

template <typename Instants>
Json timeline_json(const Instants& instants) {
  return array_of(instants, [](const auto& instant) { return report::instant_json(instant); });
}

Json details_json(const Inspection::Hudi& hudi) {
  return {{"format", "hudi"},
          {"table_type", to_string(hudi.config.type)},
          {"table_version", hudi.config.version},
          {"base_file_format", hudi.config.base_file_format},
          {"partitions", hudi.partitions},
          {"last_completion", or_null(hudi.last_completion)},
          {"timeline", timeline_json(hudi.timeline)},
          {"unfinished_writes", array_of(hudi.unfinished, report::unfinished_json)}};
}

/// With Hudi's fields too, so that one program can read both.
Json details_json(const Inspection::Delta& delta) {
  return {{"format", "delta"},
          {"protocol", report::protocol_json(delta.protocol)},
          {"table_type", nullptr},
          {"table_version", nullptr},
          {"base_file_format", "PARQUET"},
          {"partitions", Json::array()},
          {"last_completion", nullptr},
          {"timeline", timeline_json(delta.commits)},
          {"unfinished_writes", Json::array()}};
}

}  // namespace

std::string sync_json(std::span<const OutcomeRow> rows) {
  return tables_json(rows, report::fill_outcome);
}

std::string plan_json(std::span<const OutcomeRow> rows) {
  Json summary;
  for (const SummaryLine& line : summarize(rows)) {
    summary[line.key] = {{"entries", line.entries}, {"changes", line.changes}};
  }
  return tables_json(rows, report::fill_plan, summary);
}

std::string wait_json(std::span<const Row<std::optional<std::string>>> rows) {
  return tables_json(rows, [](Json& table, const std::optional<std::string>& commit) {
    table["commit"] = or_null(commit);
    return "synced";
  });
}

std::string discover_json(std::span<const Row<bool>> rows) {
  return tables_json(rows, [](Json& /*table*/, bool /*result*/) { return "found"; });
}

std::string status_json(std::span<const Row<engine::Lag>> rows) {
  return tables_json(rows, [](Json& table, const engine::Lag& lag) -> std::string_view {
    table["last_commit"] = or_null(lag.last_commit);
    table["last_synced"] = or_null(lag.last_synced);
    table["commits_behind"] = lag.commits_behind;
    table["seconds_behind"] = lag.time_behind.count();
    if (!lag.exists) {
      return "missing";
    }
    return lag.commits_behind > 0 ? "behind" : "current";
  });
}

std::string drop_json(std::span<const Row<bool>> rows, bool is_dry_run) {
  return tables_json(rows, [done = is_dry_run ? "planned" : "dropped"](Json&, bool dropped) {
    return std::string_view(dropped ? done : "missing");
  });
}

std::string inspection_json(const Inspection& inspection) {
  Json json;
  json["table_name"] = inspection.name.table;
  json["database"] = unless_empty(inspection.name.database);
  json["base_path"] = inspection.base_path;
  json["partition_fields"] = inspection.partition_fields;
  json["columns"] = array_of(inspection.columns, [](const catalog::Column& column) {
    return Json{{"name", column.name}, {"type", column.type}};
  });
  Json& comments = json["comments"] = Json::object();
  for (const catalog::Column& column : inspection.columns) {
    if (!column.comment.empty()) {
      comments[column.name] = redact(column.comment);
    }
  }
  json["last_commit"] = or_null(inspection.last_commit);
  json.update(std::visit([](const auto& own) { return details_json(own); }, inspection.details));
  return dump(json);
}

std::string doctor_json(std::span<const Finding> findings) {
  Json document;
  document["checks"] = array_of(findings, [](const Finding& finding) {
    return Json{{"check", finding.check},
                {"status", to_string(finding.level)},
                {"message", safe_message(finding.message)}};
  });
  return dump(document);
}

std::string error_json(std::string_view error) {
  return dump({{"tables", Json::array()}, {"error", safe_message(error)}});
}

std::string log_fields_json(std::string_view message,
                            const std::map<std::string, std::string>& fields) {
  Json line{{"message", safe_message(message)}};
  for (const auto& [name, value] : fields) {
    line[name] = safe_message(value);
  }
  return line.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace).substr(1);
}

std::string listening_json(std::string_view url) { return Json{{"listening", url}}.dump() + "\n"; }

std::string version_json(std::string_view version) { return dump({{"version", version}}); }

}  // namespace metasync::cli
