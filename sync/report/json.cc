#include "report/json.h"

#include <array>
#include <format>
#include <utility>

#include "metasync/safe_text.h"
#include "report/changes.h"
#include "report/plan_diff.h"

namespace metasync::report {
namespace {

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
                {"before", unless_empty(redact(change.before))},
                {"after", unless_empty(redact(change.after))}};
  });
  changes["cascade"] = plan.cascade;
  Json& partitions = changes["partitions"];
  partitions["add"] = partitions_json(plan.partitions.add);
  partitions["move"] = partitions_json(plan.partitions.move);
  partitions["refresh"] = partitions_json(plan.partitions.refresh);
  partitions["drop"] = partitions_json(plan.partitions.drop);
  partitions["withheld"] = partitions_json(plan.partitions.withheld);
  partitions["touch"] = partitions_json(plan.partitions.touch);
  changes["other"] =
      array_of(entry_differences(plan), [](const Difference& one) { return change_json(one); });
  return changes;
}

}  // namespace

std::string compact(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Json time_json(const std::optional<engine::Outcome::Time>& time) {
  return time ? Json(std::format("{:%FT%TZ}", std::chrono::floor<std::chrono::milliseconds>(*time)))
              : Json();
}

void fill_counts(Json& object, const engine::Counts& counts) {
  object["columns_added"] = counts.columns_added;
  object["partitions_added"] = counts.partitions_added;
  object["partitions_updated"] = counts.partitions_updated;
  object["partitions_dropped"] = counts.partitions_dropped;
}

std::string_view fill_outcome(Json& table, const engine::Outcome& outcome) {
  fill_counts(table, outcome.counts);
  table["last_commit"] = or_null(outcome.last_commit);
  if (const std::optional<engine::Drift>& drift = outcome.comparison) {
    Json& comparison = table["comparison"] = {{"drift", drift->found}, {"mended", drift->repaired}};
    fill_counts(comparison, drift->counts);
  }
  return engine::to_string(outcome.status);
}

std::string_view fill_plan(Json& table, const engine::Outcome& outcome) {
  const std::string_view status = fill_outcome(table, outcome);
  table["drift"] = outcome.drift;
  table["missing"] =
      outcome.is_gone ? Json("table") : unless_empty(outcome.is_absent ? "entry" : "");
  table["full_because"] = unless_empty(safe_message(outcome.plan.full_because));
  table["changes"] = changes_json(outcome.plan);
  table["refusals"] = array_of(outcome.plan.refusals, safe_message);
  table["blocked"] = outcome.plan.is_blocked;
  table["warnings"] = array_of(outcome.plan.warnings, safe_message);
  return status;
}

Json instant_json(const lake::Instant& instant) {
  return {{"time", instant.time},
          {"action", to_string(instant.action)},
          {"state", to_string(instant.state)},
          {"completion", unless_empty(instant.completion)}};
}

Json instant_json(const lake::delta::Commit& commit) {
  return {{"time", lake::delta::to_digits(commit.version)},
          {"action", commit.operation.empty() ? "commit" : commit.operation},
          {"state", to_string(lake::State::completed)},
          {"completion", nullptr}};
}

Json protocol_json(const lake::delta::Protocol& protocol) {
  return {{"reader_version", protocol.reader_version},
          {"writer_version", protocol.writer_version},
          {"reader_features", protocol.reader_features},
          {"writer_features", protocol.writer_features}};
}

Json unfinished_json(const lake::UnfinishedWrite& write) {
  Json entry = instant_json(write.instant);
  entry["markers"] = array_of(write.markers, [](const lake::Marker& marker) {
    return Json{{"file", marker.file}, {"type", marker.type}};
  });
  return entry;
}

}  // namespace metasync::report
