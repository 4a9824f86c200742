#include "json.h"

#include <array>
#include <utility>

#include <nlohmann/json.hpp>
#include <unistd.h>

#include "plan_diff.h"

namespace metasync::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  // JSON escapes only ASCII's control characters, and a terminal obeys others too.
  const bool ascii_only = is_terminal(STDOUT_FILENO);
  return json.dump(2, ' ', ascii_only, Json::error_handler_t::replace) + "\n";
}

Json or_null(const std::optional<std::string>& text) { return text ? Json(*text) : Json(); }
Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) {
    array.push_back(convert(item));
  }
  return array;
}

/// {"tables": [...]}. `fill` adds a row's own fields, and returns its status.
template <typename Result, typename Fill>
std::string tables_json(std::span<const Row<Result>> rows, Fill fill) {
  Json document;
  document["tables"] = array_of(rows, [&](const Row<Result>& row) {
    Json table;
    table["database"] = unless_empty(row.name.database);
    table["table"] = unless_empty(row.name.table);
    table["base_path"] = unless_empty(redact(row.base_path));
    table["status"] = nullptr;
    const std::string_view status = fill(table, row.result);
    table["status"] = row.skipped ? "skipped" : status;
    if (!row.error.empty()) {
      table["status"] = "failed";
    }
    table["error"] = unless_empty(redact(row.error));
    return table;
  });
  return dump(document);
}

std::string_view fill_outcome(Json& table, const engine::Outcome& outcome) {
  table["columns_added"] = outcome.counts.columns_added;
  table["partitions_added"] = outcome.counts.partitions_added;
  table["partitions_updated"] = outcome.counts.partitions_updated;
  table["partitions_dropped"] = outcome.counts.partitions_dropped;
  table["last_commit"] = or_null(outcome.last_commit);
  return engine::to_string(outcome.status);
}

Json partitions_json(std::span<const catalog::Partition> partitions) {
  return array_of(partitions, [](const catalog::Partition& partition) {
    return Json{{"values", partition.values}, {"path", redact(partition.path)}};
  });
}

Json changes_json(const engine::Plan& plan) {
  static constexpr std::array kEntryChanges{"none", "create", "alter", "recreate"};
  static constexpr std::array kColumnChanges{"added", "removed", "retyped", "commented"};
  Json changes;
  changes["create_database"] = plan.create_database;
  changes["entry"] = kEntryChanges.at(std::to_underlying(plan.entry));
  changes["columns"] = array_of(plan.columns, [](const engine::ColumnChange& change) {
    return Json{{"change", kColumnChanges.at(std::to_underlying(change.kind))},
                {"name", change.name},
                {"before", unless_empty(change.before)},
                {"after", unless_empty(change.after)}};
  });
  changes["cascade"] = plan.cascade;
  Json& partitions = changes["partitions"];
  partitions["add"] = partitions_json(plan.partitions.add);
  partitions["move"] = partitions_json(plan.partitions.move);
  partitions["refresh"] = partitions_json(plan.partitions.refresh);
  partitions["drop"] = partitions_json(plan.partitions.drop);
  partitions["withheld"] = partitions_json(plan.partitions.withheld);
  changes["other"] = array_of(entry_differences(plan), [](const EntryDifference& difference) {
    return Json{{"part", difference.part},
                {"name", unless_empty(difference.name)},
                {"before", or_null(difference.before)},
                {"after", or_null(difference.after)}};
  });
  return changes;
}

Json instant_json(const lake::Instant& instant) {
  return {{"time", instant.time},
          {"action", to_string(instant.action)},
          {"state", to_string(instant.state)},
          {"completion", unless_empty(instant.completion)}};
}

}  // namespace

std::string sync_json(std::span<const OutcomeRow> rows) { return tables_json(rows, fill_outcome); }

std::string plan_json(std::span<const OutcomeRow> rows) {
  return tables_json(rows, [](Json& table, const engine::Outcome& outcome) {
    const std::string_view status = fill_outcome(table, outcome);
    table["drift"] = outcome.drift;
    table["full_because"] = unless_empty(redact(outcome.plan.full_because));
    table["changes"] = changes_json(outcome.plan);
    table["refusals"] = array_of(outcome.plan.refusals, redact);
    table["warnings"] = array_of(outcome.plan.warnings, redact);
    return status;
  });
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

std::string drop_json(std::span<const Row<bool>> rows) {
  return tables_json(rows, [](Json& /*table*/, bool dropped) -> std::string_view {
    return dropped ? "dropped" : "missing";
  });
}

std::string inspection_json(const Inspection& inspection) {
  const lake::TableConfig& config = inspection.config;
  Json json;
  json["table_name"] = config.name;
  json["database"] = unless_empty(config.database);
  json["base_path"] = inspection.base_path;
  json["table_type"] = to_string(config.type);
  json["table_version"] = config.version;
  json["base_file_format"] = config.base_file_format;
  json["partition_fields"] = partition_field_names(config);
  json["columns"] = array_of(inspection.columns, [](const catalog::Column& column) {
    return Json{{"name", column.name}, {"type", column.type}};
  });
  Json& comments = json["comments"] = Json::object();
  for (const catalog::Column& column : inspection.columns) {
    if (!column.comment.empty()) {
      comments[column.name] = column.comment;
    }
  }
  json["partitions"] = inspection.partitions;
  json["last_commit"] = or_null(inspection.last_commit);
  json["last_completion"] = or_null(inspection.last_completion);
  json["timeline"] = array_of(inspection.timeline, instant_json);
  json["unfinished_writes"] = array_of(inspection.unfinished, [](const UnfinishedWrite& write) {
    Json entry = instant_json(write.instant);
    entry["markers"] = array_of(write.markers, [](const lake::Marker& marker) {
      return Json{{"file", marker.file}, {"type", marker.type}};
    });
    return entry;
  });
  return dump(json);
}

std::string doctor_json(std::span<const Finding> findings) {
  Json document;
  document["checks"] = array_of(findings, [](const Finding& finding) {
    return Json{{"check", finding.check},
                {"status", to_string(finding.level)},
                {"message", redact(finding.message)}};
  });
  return dump(document);
}

std::string error_json(std::string_view error) {
  return dump({{"tables", Json::array()}, {"error", redact(error)}});
}

std::string version_json(std::string_view version) { return dump({{"version", version}}); }

}  // namespace metasync::cli
