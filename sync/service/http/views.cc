#include "service/http/views.h"

#include <functional>
#include <ranges>
#include <utility>

#include "metasync/safe_text.h"
#include "metasync/text.h"
#include "report/changes.h"
#include "report/explanation.h"
#include "report/json.h"

namespace metasync::service::views {
namespace {

using report::array_of;
using report::Json;
using report::or_null;
using report::time_json;
using report::unless_empty;

constexpr std::size_t kMostPartitions = 100;

std::string dump(const Json& json) { return report::compact(json) + "\n"; }

Json counts_json(const engine::Counts& counts) {
  Json json;
  report::fill_counts(json, counts);
  return json;
}

Json run_json(const std::string& base_path, const RunSummary& run) {
  Json json{{"kind", run.kind},
            {"trigger", to_string(run.trigger)},
            {"began", time_json(run.began)},
            {"seconds", run.took.count()},
            {"status", run.result()}};
  report::fill_counts(json, run.counts);
  json["per_entry"] = counts_json(run.per_entry);
  json["error"] = unless_empty(safe_message(run.error));
  json["cause"] = unless_empty(report::explain(run.error, base_path).cause);
  return json;
}

std::vector<catalog::TableName> present_entries(const TableStatus& table) {
  std::vector<catalog::TableName> names = table.entries;
  // Where nothing may be created, the one absent name stands for them all.
  std::erase_if(names, [&](const catalog::TableName& name) {
    return std::ranges::contains(table.absent, name) || table.health() == Health::unregistered;
  });
  return names;
}

Json table_json(const TableStatus& table) {
  const std::shared_ptr<const RunSummary>& failure = table.last_failure;
  const report::Explanation why =
      report::explain(table.error(), table.resolved->job.table.base_path);
  const catalog::TableName name = table.name();
  return {{"id", table.id},
          {"database", unless_empty(name.database)},
          {"table", unless_empty(name.table)},
          {"entries", array_of(present_entries(table), std::mem_fn(&catalog::TableName::text))},
          {"base_path", redact(table.resolved->job.table.base_path)},
          {"format", unless_empty(table.table ? text::lower(table.table->format()) : "")},
          {"target", unless_empty(table.resolved->job.target)},
          {"status", kHealthNames.at(std::to_underlying(table.health()))},
          {"lag_seconds", table.lag_seconds()},
          {"last_commit", or_null(table.last_commit)},
          {"last_commit_at", time_json(table.last_completed)},
          {"last_synced", or_null(table.last_synced)},
          {"looked_at", time_json(table.polled_at)},
          {"compared_at", time_json(table.compared_at)},
          {"drift", table.drift},
          {"watched", table.is_watched},
          {"error", unless_empty(safe_message(table.error()))},
          {"cause", unless_empty(why.cause)},
          {"remedy", unless_empty(why.remedy)},
          {"last_error", failure ? Json(safe_message(failure->error)) : Json()},
          {"last_error_at", failure ? time_json(failure->began) : Json()}};
}

void cut_lists(std::span<engine::Outcome> outcomes) {
  using engine::PartitionChanges;
  for (engine::Outcome& outcome : outcomes) {
    for (const auto list :
         {&PartitionChanges::add, &PartitionChanges::move, &PartitionChanges::refresh,
          &PartitionChanges::drop, &PartitionChanges::touch, &PartitionChanges::withheld}) {
      std::vector<catalog::Partition>& partitions = outcome.plan.partitions.*list;
      partitions.resize(std::min(partitions.size(), kMostPartitions));
    }
  }
}

/// Adds `tables`, with each entry's plan, and `changes`, with what they change together.
void fill_plans(Json& json, std::span<engine::Outcome> outcomes) {
  cut_lists(outcomes);
  std::vector<const engine::Plan*> plans;
  json["tables"] = array_of(outcomes, [&](const engine::Outcome& outcome) {
    plans.push_back(&outcome.plan);
    Json entry{{"database", unless_empty(outcome.plan.name.database)},
               {"table", unless_empty(outcome.plan.name.table)}};
    const std::string_view status = report::fill_plan(entry, outcome);
    entry["status"] = status;
    entry["error"] = unless_empty(safe_message(outcome.error));
    return entry;
  });
  Json& changes = json["changes"] = Json::array();
  report::visit_changes(plans, [&](const report::Difference& change, auto entries) {
    changes.push_back(report::change_json(change, entries));
  });
}

}  // namespace

std::string table_in_list(const TableStatus& status) { return report::compact(table_json(status)); }

std::string tables(std::string list, const Totals& totals, const Overview& overview) {
  Json json{{"time", time_json(std::chrono::system_clock::now())},
            {"matching", totals.matching},
            {"longest_lag_seconds", totals.longest_lag_seconds}};
  for (const auto [name, count] : std::views::zip(kHealthNames, totals.by_health)) {
    json["totals"][name] = count;
  }
  json["catalogs"] = array_of(overview.catalogs, [](const CatalogHealth& catalog) {
    return Json{{"name", catalog.name}, {"error", unless_empty(safe_message(catalog.error))}};
  });
  json["search_errors"] = array_of(overview.errors, [](const runner::DiscoveryError& failure) {
    return safe_message(failure.error);
  });
  json["config_error"] = unless_empty(safe_message(overview.config_error));
  return R"({"tables":[)" + std::move(list) + "]," + dump(json).substr(1);
}

std::string table(const TableStatus& status) {
  const config::Job& job = status.resolved->job;
  Json json = table_json(status);
  json["runs"] = array_of(status.runs, std::bind_front(run_json, job.table.base_path));
  Json& drift = json["last_drift"];
  if (const std::shared_ptr<const DriftReport>& found = status.last_drift) {
    drift = counts_json(found->counts);
    drift["found_at"] = time_json(found->found_at);
    drift["changes"] =
        array_of(found->examples, [](const auto& one) { return report::change_json(one); });
  }
  return dump(json);
}

std::string timeline(const lake::Table& table) {
  const auto instant_json = [&](const lake::Instant& instant) {
    Json json = report::instant_json(instant);
    json["at"] = time_json(table.time_of(instant));
    return json;
  };
  return dump({{"timeline", array_of(table.read_timeline().instants(), instant_json)}});
}

std::string markers(const lake::Table& table) {
  const std::vector<lake::UnfinishedWrite> writes = table.read_unfinished(table.read_timeline());
  return dump({{"unfinished_writes", array_of(writes, report::unfinished_json)}});
}

std::string timeline(const lake::delta::Table& table) {
  constexpr std::ptrdiff_t kShown = 20;
  const auto commit_json = [&](const lake::delta::CommitFile& file) {
    const lake::delta::Commit commit = table.read_commit(file);
    Json json = report::instant_json(commit);
    json["at"] = time_json(commit.time);
    return json;
  };
  std::vector<lake::delta::CommitFile> files = table.latest_commits();
  files.erase(files.begin(), files.end() - std::min(std::ssize(files), kShown));
  return dump({{"timeline", array_of(files, commit_json)}});
}

std::string markers(const lake::delta::Table& /*table*/) {
  return dump({{"unfinished_writes", Json::array()}});
}

std::string plan(WorkerContext::Preview preview) {
  Json json;
  fill_plans(json, preview.plans);
  Json& approval = json["approval"];
  if (preview.approval) {
    approval = {{"id", preview.approval->id()}, {"kinds", preview.approval->kinds()}};
    fill_plans(approval, preview.allowed);
  }
  return dump(json);
}

std::string history(std::span<const History::Sample> samples) {
  const auto sample_json = [](const History::Sample& sample) {
    Json json{{"time", time_json(sample.time)},
              {"longest_lag_seconds", sample.longest_lag_seconds}};
    report::fill_counts(json, sample.changes);
    return json;
  };
  return dump(
      {{"step_seconds", History::kStep.count()}, {"samples", array_of(samples, sample_json)}});
}

std::string synced(const std::optional<std::string>& commit) {
  return dump({{"status", "synced"}, {"commit", or_null(commit)}});
}

std::string field(std::string_view name, std::string_view text) {
  return dump({{name, safe_message(text)}});
}

}  // namespace metasync::service::views
