#include "collect/records.h"

#include <array>
#include <format>
#include <utility>

#include "metasync/catalog/entry.h"
#include "metasync/catalog/operations.h"
#include "metasync/catalog/partitions.h"
#include "metasync/engine/entry_status.h"
#include "metasync/safe_text.h"
#include "report/json.h"

namespace metasync::collect {
namespace {

using report::array_of;
using report::Json;
using report::unless_empty;

constexpr int kFormat = 1;

/// Escaped to ASCII, no text can end a line for a reader that knows Unicode's line breaks.
std::string line_of(const Json& record) {
  return record.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

Json record_of(const char* kind) {
  Json record;
  record["record"] = kind;
  return record;
}

Json record_on(const char* kind, const catalog::TableName& name, const char* name_key = "table") {
  Json record = record_of(kind);
  record["database"] = unless_empty(name.database);
  record[name_key] = unless_empty(name.table);
  return record;
}

Json masked(const std::string& text) { return unless_empty(redact(text)); }

Json time_json(std::optional<lake::FileTime> time) {
  return time ? Json(std::format("{:%FT%TZ}", *time)) : Json();
}

template <typename Number>
Json number_json(std::optional<Number> number) {
  return number ? Json(*number) : Json();
}

Json column_json(const catalog::Column& column) {
  Json json;
  json["name"] = column.name;
  json["type"] = column.type;
  json["comment"] = masked(column.comment);
  return json;
}

Json parameters_json(const catalog::Properties& parameters) {
  Json json = Json::object();
  for (const auto& [key, value] : parameters) {
    if (key != engine::kStateKey) {
      json[redact(key)] = redact_parameter(key, value);
    }
  }
  return json;
}

const char* sync_status(const catalog::Table& entry) {
  constexpr std::array kNames{"never", "synced", "unfinished", "other_tool"};
  return kNames.at(std::to_underlying(engine::last_sync_of(entry)));
}

Json sync_json(const catalog::Table& entry) {
  Json json;
  json["status"] = sync_status(entry);
  json["last_commit"] = masked(entry.parameter(catalog::kLastCommitKey));
  json["last_completion"] = masked(entry.parameter(catalog::kLastCompletionKey));
  json["last_replicated"] = masked(entry.parameter(catalog::kLastReplicatedKey));
  return json;
}

Json totals_json(const lake::WriteTotals& totals) {
  Json json;
  json["partitions"] = totals.partitions;
  json["files"] = totals.files;
  json["records"] = totals.records;
  json["inserted"] = totals.inserted;
  json["updated"] = totals.updated;
  json["deleted"] = totals.deleted;
  json["bytes"] = totals.bytes;
  json["errors"] = totals.errors;
  json["replaced_file_groups"] = totals.replaced_groups;
  return json;
}

}  // namespace

std::string start_record(const Request& request, lake::FileTime now) {
  static constexpr std::array kHistories{"none", "active", "archived"};
  Json record = record_of("start");
  record["format"] = kFormat;
  record["metasync"] = request.version;
  record["back_end"] = request.back_end;
  record["at"] = time_json(now);
  Json& scope = record["scope"];
  scope["database"] = unless_empty(request.database);
  scope["table"] = unless_empty(request.table);
  scope["hudi_only"] = request.hudi_only;
  scope["partitions"] = request.partitions;
  scope["history"] = kHistories.at(std::to_underlying(request.history));
  return line_of(record);
}

std::string database_record(const std::string& database) {
  Json record = record_of("database");
  record["database"] = database;
  return line_of(record);
}

std::string hudi_table_record(const Group& group, std::optional<int> version) {
  Json record = record_on("hudi_table", group.name, "hudi_table");
  record["location"] = masked(group.location);
  record["table_type"] = group.type ? Json(to_string(*group.type)) : Json();
  record["table_version"] = number_json(version);
  record["tables"] =
      array_of(group.entries, [](const catalog::Table& entry) { return entry.name.table; });
  return line_of(record);
}

std::string table_record(const Group& group, const catalog::Table& entry) {
  static constexpr std::array kViews{"", "read_optimized", "real_time"};
  const bool has_views = group.type == lake::TableType::merge_on_read;
  Json record = record_on("table", entry.name);
  record["hudi_table"] = group.is_hudi ? Json(group.name.table) : Json();
  record["hudi_view"] =
      unless_empty(has_views ? kViews.at(std::to_underlying(view_of(entry))) : "");
  record["type"] = unless_empty(entry.type);
  record["owner"] = unless_empty(entry.owner);
  record["comment"] = masked(entry.parameter("comment"));
  record["location"] = masked(entry.location);
  record["columns"] = array_of(entry.columns, column_json);
  record["partition_keys"] = array_of(entry.partition_keys, column_json);
  record["input_format"] = unless_empty(entry.formats.input);
  record["output_format"] = unless_empty(entry.formats.output);
  record["serde"] = unless_empty(entry.formats.serde);
  record["serde_parameters"] = parameters_json(entry.serde_parameters);
  record["parameters"] = parameters_json(entry.parameters);
  record["sync"] = group.is_hudi ? sync_json(entry) : Json();
  return line_of(record);
}

std::string partition_record(const catalog::Table& entry, const catalog::Partition& partition) {
  Json record = record_on("partition", entry.name);
  record["name"] = catalog::partition_name(entry.partition_keys, partition.values);
  record["values"] = partition.values;
  // A view's partition has no location, which reads as the root.
  record["location"] =
      partition.path == "/" ? Json() : masked(catalog::partition_location(entry, partition.path));
  return line_of(record);
}

std::string instant_record(const catalog::TableName& hudi_table, const lake::Activity& activity) {
  Json record = record_on("instant", hudi_table, "hudi_table");
  record["time"] = activity.time;
  record["action"] = activity.action;
  record["state"] = to_string(activity.state);
  record["archived"] = activity.archived;
  record["operation"] = unless_empty(activity.operation);
  record["completion"] = unless_empty(activity.completion);
  record["requested_at"] = time_json(activity.requested_at);
  record["completed_at"] = time_json(activity.completed_at);
  record["written"] = activity.written ? totals_json(*activity.written) : Json();
  record["files_deleted"] = number_json(activity.files_deleted);
  return line_of(record);
}

std::string delta_table_record(const catalog::Table& entry,
                               const lake::delta::Definition* definition) {
  Json record = record_on("delta_table", entry.name);
  record["location"] = masked(catalog::folder_of(entry));
  record["partition_columns"] =
      definition == nullptr ? Json() : Json(definition->partition_columns);
  record["protocol"] = definition == nullptr ? Json() : report::protocol_json(definition->protocol);
  record["sync"] = sync_json(entry);
  return line_of(record);
}

std::string delta_commit_record(const catalog::TableName& table,
                                const lake::delta::Commit& commit) {
  Json record = record_on("delta_commit", table);
  record["version"] = commit.version;
  record["operation"] = unless_empty(commit.operation);
  record["completed_at"] = time_json(commit.time);
  record["files_added"] = commit.files_added;
  record["files_removed"] = commit.files_removed;
  return line_of(record);
}

std::string error_record(const catalog::TableName& name, const std::string& message) {
  Json record = record_on("error", name);
  record["message"] = safe_message(message);
  return line_of(record);
}

std::string end_record(const Counts& counts, lake::FileTime now) {
  Json record = record_of("end");
  record["at"] = time_json(now);
  record["databases"] = counts.databases;
  record["hudi_tables"] = counts.hudi_tables;
  record["tables"] = counts.tables;
  record["partitions"] = counts.partitions;
  record["instants"] = counts.instants;
  if (counts.delta_tables > 0) {
    record["delta_tables"] = counts.delta_tables;
    record["delta_commits"] = counts.delta_commits;
  }
  record["errors"] = counts.errors;
  return line_of(record);
}

}  // namespace metasync::collect
