#include "service/runs.h"

#include <algorithm>

#include <spdlog/mdc.h>
#include <spdlog/spdlog.h>

#include "metasync/errors.h"
#include "metasync/safe_text.h"
#include "report/plan_diff.h"

namespace metasync::service {
namespace {

using engine::Status;

constexpr std::size_t kRunsKept = 10;

int severity(Status status) {
  constexpr std::array kOrder{Status::skipped, Status::unchanged, Status::updated, Status::created,
                              Status::failed};
  return static_cast<int>(std::ranges::find(kOrder, status) - kOrder.begin());
}

constexpr std::array kCounts{&engine::Counts::columns_added, &engine::Counts::partitions_added,
                             &engine::Counts::partitions_updated,
                             &engine::Counts::partitions_dropped};

void add(RunSummary& run, const engine::Counts& of_entry) {
  for (const auto count : kCounts) {
    run.counts.*count += of_entry.*count;
    run.per_entry.*count = std::max(run.per_entry.*count, of_entry.*count);
  }
}

void subtract(RunSummary& run, const RunSummary& part) {
  for (const auto count : kCounts) {
    run.counts.*count -= std::min(run.counts.*count, part.counts.*count);
    run.per_entry.*count -= std::min(run.per_entry.*count, part.per_entry.*count);
  }
}

void log_run(const std::string& name, const RunSummary& run, const std::string& last_error) {
  const std::string counts = report::counts_text(run.per_entry);
  if (!run.error.empty()) {
    spdlog::log(run.error == last_error ? spdlog::level::debug : spdlog::level::err, "{}{}",
                run.error.starts_with(name + ": ") ? "" : name + ": ", run.error);
  } else if (run.result() == "drift") {
    spdlog::warn("{}: the catalog has drifted from the lake. See `metasync verify`.", name);
  } else {
    const bool has_changed = run.result() != "unchanged" && run.status != Status::skipped;
    spdlog::log(has_changed || !last_error.empty() ? spdlog::level::info : spdlog::level::debug,
                "{}: {}{}{}", name, run.kind == "repair" ? "repaired" : run.result(),
                counts.empty() ? "" : ", ", counts);
  }
}

void log_new_warnings(const std::string& name, std::span<const engine::Outcome> outcomes,
                      std::vector<std::string>& logged) {
  std::vector<std::string> warnings;
  for (const engine::Outcome& outcome : outcomes) {
    for (const std::string& warning : outcome.plan.warnings) {
      if (!std::ranges::contains(logged, warning) && !std::ranges::contains(warnings, warning)) {
        spdlog::warn("{}: {}", name, warning);
      }
      warnings.push_back(warning);
    }
  }
  logged = std::move(warnings);
}

}  // namespace

void summarize(RunSummary& run, std::span<const engine::Outcome> outcomes) {
  run.status = Status::skipped;
  for (const engine::Outcome& outcome : outcomes) {
    run.status = std::ranges::max(run.status, outcome.status, {}, severity);
    add(run, outcome.counts);
    run.misconfigured |= outcome.misconfigured;
    run.catalog_unavailable |= outcome.catalog_unavailable;
    run.drift |= outcome.drift;
    // A view that was only held back by another's refusal does not say why.
    if (run.error.empty() || !outcome.plan.refusals.empty()) {
      run.error = outcome.error;
    }
  }
}

std::vector<RunSummary> runs_in_comparison(const RunSummary& whole,
                                           std::span<const engine::Outcome> outcomes,
                                           bool repairs) {
  RunSummary verify{.kind = "verify", .trigger = whole.trigger, .began = whole.began};
  RunSummary repair = verify;
  repair.kind = "repair";
  RunSummary sync = whole;
  sync.kind = "sync";
  bool has_compared = false;
  for (const engine::Outcome& outcome : outcomes) {
    const engine::Drift drift = outcome.comparison.value_or(engine::Drift());
    has_compared |= outcome.comparison.has_value();
    verify.drift |= drift.found;
    add(verify, drift.counts);
    if (drift.repaired) {
      repair.status = outcome.status == Status::created ? Status::created : Status::updated;
      add(repair, drift.counts);
    }
  }
  if (!has_compared) {
    sync.kind = whole.error.empty() ? "sync" : "verify";
    return whole.status == Status::unchanged ? std::vector<RunSummary>() : std::vector{sync};
  }
  std::vector<RunSummary> runs{verify};
  if (repair.status != Status::unchanged) {
    subtract(sync, repair);
    runs.push_back(repair);
  } else if (verify.drift && repairs && !whole.error.empty()) {
    sync.kind = "repair";
  }
  if (!whole.error.empty() || sync.counts != engine::Counts()) {
    runs.push_back(sync);
  }
  return runs;
}

void fail(RunSummary& run, const std::exception& error) {
  run.status = Status::failed;
  run.error = error.what();
  run.misconfigured = dynamic_cast<const ConfigError*>(&error) != nullptr;
  run.catalog_unavailable = dynamic_cast<const CatalogUnavailable*>(&error) != nullptr;
}

void record(WorkerContext& context, TrackedTable& tracked, RunSummary& run,
            std::span<const engine::Outcome> outcomes) {
  run.took = std::chrono::system_clock::now() - run.began;
  context.metrics.count_run(run);
  if (run.kind != "verify" && run.error.empty()) {
    context.history.count_changes(run.per_entry);
  }
  const TableStatus before = tracked.with([&](TableStatus& status) {
    TableStatus old = status;
    status.runs.resize(std::min(status.runs.size(), kRunsKept - 1));
    status.runs.reserve(status.runs.size() + 1);  // No more, as there may be 10,000 such lists.
    status.runs.insert(status.runs.begin(), run);
    if (!run.error.empty()) {
      status.last_failure = std::make_shared<RunSummary>(run);
    }
    return old;
  });

  const std::shared_ptr<const runner::ResolvedJob>& resolved = before.resolved;
  const std::string base_path = redact(resolved->job.table.base_path);
  std::string name = before.name().table.empty() ? base_path : before.name().text();
  spdlog::mdc::put("table", name);
  if (const std::string& target = resolved->job.target; !target.empty()) {
    spdlog::mdc::put("target", target);
    name += " in " + target;
  }
  spdlog::mdc::put("base_path", base_path);
  spdlog::mdc::put("kind", std::string(run.kind));
  spdlog::mdc::put("trigger", std::string(to_string(run.trigger)));
  spdlog::mdc::put("status", std::string(run.result()));
  log_new_warnings(name, outcomes, tracked.retry_state.warnings);
  log_run(name, run, before.error());
  spdlog::mdc::clear();
}

}  // namespace metasync::service
