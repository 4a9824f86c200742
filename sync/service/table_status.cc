#include "service/table_status.h"

#include <algorithm>
#include <ranges>

#include "metasync/engine/names.h"
#include "report/changes.h"

namespace metasync::service {
namespace {

using engine::Outcome;
using Outcomes = std::span<const Outcome>;

bool has_synced_commits(Outcomes outcomes) {
  return std::ranges::any_of(
             outcomes, [](const Outcome& one) { return one.status != engine::Status::skipped; }) &&
         std::ranges::all_of(outcomes, [](const Outcome& outcome) {
           return was_applied(outcome) && !outcome.waits_until;
         });
}

/// A failing table's lag is from its commit, so that a restart does not hide it.
void note_lag(TableStatus& status, const RunSummary& run, Outcomes outcomes) {
  std::optional<Time> since;
  if (!run.error.empty()) {
    const auto has_read_lake = [](const Outcome& one) { return one.last_commit.has_value(); };
    since = earliest(outcomes, &Outcome::behind_since);
    if (!since && std::ranges::none_of(outcomes, has_read_lake)) {
      return;  // It could not be told.
    }
  } else if (status.waits) {
    since = run.began;
  }
  status.behind_since = since.transform(
      [&](Time time) { return std::min(time, status.behind_since.value_or(time)); });
}

std::shared_ptr<const DriftReport> report_of(const Outcome& outcome, Time time) {
  const auto made = std::make_shared<DriftReport>(time, outcome.comparison->counts);
  report::visit_partitions(outcome.comparison->examples, outcome.plan,
                           [&](const report::Difference& one) { made->examples.push_back(one); });
  return made;
}

void note_drift(TableStatus& status, const RunSummary& run, Outcomes outcomes) {
  const auto drifted = std::ranges::find_if(
      outcomes, [](const Outcome& one) { return one.comparison && one.comparison->found; });
  if (drifted != outcomes.end()) {
    status.last_drift = report_of(*drifted, run.began);
  }
  if (const std::optional<Time> compared = earliest(outcomes, &Outcome::compared_at)) {
    status.compared_at = compared;
  }
  if (!outcomes.empty() && std::ranges::all_of(outcomes, was_applied)) {
    status.drift = std::ranges::any_of(outcomes, [](const Outcome& one) {
      return one.has_standing_drift || !one.plan.partitions.withheld.empty();
    });
  }
}

/// The syncs in between succeed, and must not hide that comparisons fail.
void note_errors(TableStatus& status, const RunSummary& run, Outcomes outcomes,
                 bool was_comparison) {
  const auto was_full = [](const Outcome& one) {
    return !one.plan.full_because.empty() || one.comparison ||
           one.status == engine::Status::skipped;
  };
  if (!outcomes.empty() && std::ranges::all_of(outcomes, was_applied)) {
    if (std::ranges::all_of(outcomes, was_full)) {
      status.comparison_error.clear();
    }
  } else if (was_comparison && !run.catalog_unavailable && run.error != status.sync_error) {
    status.comparison_error = run.error;
    return;
  }
  status.sync_error = run.error;
}

}  // namespace

catalog::TableName TableStatus::name() const {
  return engine::common_name(entries, resolved->name);
}

Health TableStatus::health() const {
  if (!resolved->job.enabled) {
    return Health::skipped;
  }
  const std::array<std::pair<bool, Health>, 7> in_order{
      {{is_paused, Health::paused},
       {!error().empty(), Health::failed},
       {drift, Health::drift},
       {waits, Health::waiting},
       {behind_since || runs.empty(), Health::behind},
       {is_gone, Health::gone},
       {!absent.empty(),
        resolved->job.table.policy.create ? Health::dropped : Health::unregistered}}};
  const auto* first = std::ranges::find(in_order, true, &std::pair<bool, Health>::first);
  return first == in_order.end() ? Health::current : first->second;
}

double TableStatus::lag_seconds(Time now) const {
  return std::max(0.0, std::chrono::duration<double>(now - behind_since.value_or(now)).count());
}

report::AuditLog::Subject TableStatus::subject(Trigger trigger) const {
  return {name(), resolved->job.table.base_path, resolved->job.target, to_string(trigger)};
}

std::optional<Time> earliest(Outcomes outcomes, std::optional<Time> Outcome::* field) {
  std::optional<Time> first;
  for (const Outcome& outcome : outcomes) {
    if (const std::optional<Time>& time = outcome.*field) {
      first = std::min(*time, first.value_or(*time));
    }
  }
  return first;
}

void note_run(TableStatus& status, const RunSummary& run, Outcomes outcomes, bool was_comparison) {
  status.waits = earliest(outcomes, &Outcome::waits_until).has_value();
  status.is_gone = std::ranges::any_of(outcomes, &Outcome::is_gone);
  status.absent.clear();
  for (const Outcome& outcome : outcomes | std::views::filter(&Outcome::is_absent)) {
    status.absent.push_back(outcome.plan.name);
  }
  note_errors(status, run, outcomes, was_comparison);
  note_lag(status, run, outcomes);
  note_drift(status, run, outcomes);
  if (has_synced_commits(outcomes)) {
    status.last_commit = status.last_synced = outcomes.front().last_commit;
  } else if (!status.last_synced && !outcomes.empty()) {
    status.last_synced = outcomes.front().last_synced;
  }
}

bool was_applied(const engine::Outcome& outcome) {
  const engine::Plan& plan = outcome.plan;
  return outcome.error.empty() || (!outcome.catalog_unavailable && !plan.is_blocked &&
                                   (!plan.refusals.empty() || !plan.partitions.withheld.empty()));
}

void note_entries(TableStatus& status, std::span<const engine::Outcome> outcomes) {
  std::vector<catalog::TableName> entries;
  for (const engine::Outcome& outcome : outcomes) {
    if (outcome.is_absent ? !status.entries.empty() : !was_applied(outcome)) {
      return;
    }
    if (!outcome.is_absent) {
      entries.push_back(outcome.plan.name);
    }
  }
  if (!entries.empty()) {
    status.entries = std::move(entries);
    status.entries_commit = outcomes.front().last_commit_key;
  }
}

engine::TableSettings settings_for(const TableStatus& status, const runner::ResolvedJob& resolved) {
  engine::TableSettings settings = resolved.job.table;
  settings.search.known = status.entries;
  settings.search.known_commit = status.entries_commit;
  return settings;
}

}  // namespace metasync::service
