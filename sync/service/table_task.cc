#include <algorithm>
#include <utility>

#include "metasync/errors.h"
#include "service/runs.h"
#include "service/timing.h"
#include "service/worker_context.h"

namespace metasync::service {
namespace {

using engine::Comparison;
using engine::Outcome;
using Outcomes = std::vector<Outcome>;

constexpr std::chrono::minutes kLongestPause(5);
/// The pauses after a comparison that failed, and while drift stands.
constexpr std::chrono::milliseconds kVerifyRetry = std::chrono::minutes(1);
constexpr std::chrono::milliseconds kDriftRecheck = std::chrono::minutes(10);

std::optional<Clock::time_point> earliest(const Outcomes& outcomes,
                                          std::optional<Time> Outcome::* field) {
  std::optional<Time> first;
  for (const Outcome& outcome : outcomes) {
    if (const std::optional<Time>& time = outcome.*field) {
      first = std::min(*time, first.value_or(*time));
    }
  }
  return first.transform([](Time time) {
    const auto left = time - std::chrono::system_clock::now();
    return Clock::now() + left;
  });
}

bool has_synced_commits(const Outcomes& outcomes) {
  return !std::ranges::all_of(outcomes, &Outcome::is_absent) &&
         std::ranges::all_of(outcomes, [](const Outcome& outcome) {
           return was_applied(outcome) && !outcome.waits_until;
         });
}

/// Reads the table's set-up, lists its commits, and keeps it watched, even while it is gone.
/// Returns a digest of all that a sync depends on. Throws Error.
std::uint64_t poll_table(WorkerContext& context, TrackedTable& tracked, const std::string& id,
                         const runner::ResolvedJob& resolved) {
  const Location location(resolved.job.table.base_path);
  const bool watches = resolved.job.schedule.watch && resolved.in_shard && location.is_local();
  std::shared_ptr<const source::Source> table = tracked.table();
  // Before each read, so that no change falls between the two.
  const auto watch = [&] {
    return watches &&
           context.watcher.watch(id, location.path(), table ? table->commit_folder() : "");
  };
  if (!watches) {
    context.watcher.forget(id);
  } else if (!table) {
    // The timeline's watch should come first, in case they run out.
    try {
      table = context.open(resolved);
    } catch (const LakeError&) {
      table = nullptr;  // It is opened again once its folder is watched.
    }
  }
  bool is_watched = watch();

  if (!tracked.table() || !table->is_current()) {
    table = context.open(resolved);
    is_watched = watch();
  }
  const source::Source::Poll poll = table->poll();
  tracked.with([&](TableStatus& status) {
    status.table = std::move(table);
    status.is_watched = is_watched;
    status.polled_at = std::chrono::system_clock::now();
    status.last_commit = poll.last_commit;
  });
  return poll.digest;
}

class TableTask {
 public:
  TableTask(WorkerContext& context, TrackedTable& tracked, WorkItem item)
      : context_(context),
        tracked_(tracked),
        retry_(tracked.retry_state),
        resolved_(tracked.resolved()),
        item_(std::move(item)) {}

  void run() {
    retry_.acks.append_range(std::exchange(item_.acks, {}));
    if (!resolved_->job.enabled) {
      context_.watcher.forget(item_.table);
      retry_ = {};
      tracked_.with([&](TableStatus& now) { now = {.id = now.id, .resolved = now.resolved}; });
      return;
    }
    retry_.trigger = std::min(item_.trigger, retry_.trigger.value_or(item_.trigger));
    note_whether_to_compare();
    const bool was_attempted = sync_if_due();
    if (was_attempted && !retry_.waits) {
      retry_.acks.clear();
      retry_.trigger.reset();
    }
    if (was_attempted && retry_.is_comparison_due) {
      compare();
    }
    set_timers();
    if (item_.permit && table_ && retry_.size != TableSize::small && !has_measured_) {
      retry_.size = size_of(*table_);  // It may have shrunk, and now the listing delays nobody.
    }
  }

 private:
  std::chrono::milliseconds verify_interval() const {
    return resolved_->in_shard ? resolved_->job.table.policy.verify_interval
                               : std::chrono::milliseconds();
  }

  void note_whether_to_compare() {
    // A reload is the way to ask whether drift has been repaired.
    const bool is_reloaded = resolved_ != retry_.tried_job;
    if (is_reloaded) {
      retry_.compare_not_before = {};
    }
    retry_.is_comparison_due |= item_.verifies || (is_reloaded && tracked_.status().drift);
    // A timer may be left from before a reload that turned comparisons off.
    retry_.is_comparison_due &= verify_interval().count() > 0;
  }

  /// False if the table waits for its catalog, or for room.
  bool sync_if_due() {
    RunSummary run{.kind = "sync", .trigger = item_.trigger};
    std::uint64_t seen = 0;
    try {
      seen = poll_table(context_, tracked_, item_.table, *resolved_);
      table_ = tracked_.table();
    } catch (const std::exception& error) {
      retry_.tried_timeline.reset();
      tracked_.with([](TableStatus& status) { status.table.reset(); });
      fail(run, error);
      record(tracked_, context_.metrics, run, {});
      conclude(run, {});
      return true;
    }
    if (seen == retry_.tried_timeline && resolved_ == retry_.tried_job && !retry_.awaits_files &&
        Clock::now() < retry_.again_at.value_or(Clock::time_point::max())) {
      return !retry_.is_catalog_unavailable;
    }
    tracked_.with([&](TableStatus& now) {
      now.behind_since = now.behind_since.value_or(item_.asked_at.value_or(run.began));
    });
    retry_.tried_timeline.reset();
    if (context_.breaker.holds_back(*resolved_->job.endpoint, item_.table) ||
        (retry_.is_postponed && !is_admitted(*retry_.trigger))) {
      return false;
    }
    const std::optional<Outcomes> outcomes = attempt(run, Comparison::never, *retry_.trigger);
    // A run that waits for a listing is not yet known to be long work.
    retry_.is_postponed = !outcomes && !waits_for_listing_;
    if (!outcomes) {
      return false;
    }
    retry_.tried_timeline = seen;
    retry_.tried_job = resolved_;
    record(tracked_, context_.metrics, run, *outcomes);
    // A sync that had to compare everything has also mended it.
    const auto was_full = [](const Outcome& one) { return !one.plan.full_because.empty(); };
    if (run.error.empty() && std::ranges::all_of(*outcomes, was_full) &&
        has_synced_commits(*outcomes)) {
      tracked_.with([](TableStatus& status) { status.drift = false; });
    }
    conclude(run, *outcomes);
    return !run.catalog_unavailable;
  }

  void compare() {
    if (!table_ || context_.queue.is_closed() ||
        context_.breaker.holds_back(*resolved_->job.endpoint, item_.table) ||
        (retry_.size != TableSize::small && !is_admitted(Trigger::verify))) {
      return;
    }
    RunSummary whole{.trigger = Trigger::verify};
    const std::optional<Outcomes> outcomes = attempt(
        whole, tracked_.status().drift ? Comparison::now : Comparison::when_due, Trigger::verify);
    if (!outcomes) {
      return;
    }
    for (RunSummary& run :
         runs_in_comparison(whole, *outcomes, resolved_->job.table.policy.repair)) {
      record(tracked_, context_.metrics, run, *outcomes);
    }
    const auto has_compared = [](const Outcome& one) { return one.comparison.has_value(); };
    const bool stands = std::ranges::any_of(*outcomes, [](const Outcome& outcome) {
      return outcome.comparison && outcome.comparison->found && !outcome.comparison->repaired;
    });
    if (whole.status == engine::Status::skipped || std::ranges::any_of(*outcomes, has_compared)) {
      tracked_.with([&](TableStatus& status) { status.drift = stands; });
    }
    const Clock::time_point now = Clock::now();
    retry_.is_comparison_due = whole.catalog_unavailable;
    retry_.compare_at.reset();
    retry_.recheck_at = now + kDriftRecheck;
    // If it is still due, as when it failed, it must not be made without a pause.
    const bool is_over = earliest(*outcomes, &Outcome::next_comparison) > now;
    const auto pause = std::min(verify_interval(), stands ? kDriftRecheck : kVerifyRetry);
    retry_.compare_not_before = is_over ? now : now + pause;
    conclude(whole, *outcomes);
  }

  /// If not, the table is put on the queue with `trigger` once there is room.
  bool is_admitted(Trigger trigger) {
    if (!item_.permit) {
      if (retry_.size == TableSize::small) {
        retry_.size = size_of(*table_);
        has_measured_ = true;
      }
      item_.permit = context_.full_scans.ask(
          item_.table, retry_.size, deadline_of(trigger),
          [&queue = context_.queue, id = item_.table, trigger](Permit permit) {
            if (permit || is_event(trigger)) {
              queue.add(id, trigger, {}, std::move(permit));
            }
          });
    }
    return item_.permit != nullptr;
  }

  /// Throws Postponed if another run is listing the catalog. The table is put on the queue with
  /// `trigger` when that ends.
  Permit permit_to_list(Trigger trigger) {
    Permit permit = context_.full_scans.ask_to_list(
        catalog::identity_of(*resolved_->job.endpoint), item_.table,
        [&queue = context_.queue, id = item_.table, trigger] { queue.add(id, trigger); });
    waits_for_listing_ = !permit;
    if (waits_for_listing_) {
      throw Postponed();
    }
    return permit;
  }

  /// Nullopt if it is long work, and there is no room for that.
  std::optional<Outcomes> attempt(RunSummary& run, Comparison comparison, Trigger trigger) {
    engine::TableSettings settings = settings_for(tracked_.status(), *resolved_);
    settings.policy.comparison = comparison;
    settings.policy.ddl_grace = resolved_->job.schedule.ddl_grace;
    settings.search.missing_since = retry_.missing_since.value_or(run.began);
    settings.search.not_before =
        std::exchange(retry_.asked_at, {}).value_or(item_.asked_at.value_or(run.began));
    settings.search.before_listing = [&] { return permit_to_list(trigger); };
    Outcomes outcomes;
    try {
      outcomes = context_.run(engine::sync_table, *resolved_, settings,
                              [&] { return is_admitted(trigger); });
      summarize(run, outcomes);
    } catch (const Postponed&) {
      // Or each new table that had to wait would list the catalog once more.
      if (waits_for_listing_ || settings.search.known.empty()) {
        retry_.asked_at = settings.search.not_before;
      }
      return std::nullopt;
    } catch (const std::exception& error) {
      fail(run, error);
    }
    if (run.catalog_unavailable) {
      context_.breaker.report(*resolved_->job.endpoint, run.error);
    }
    tracked_.with([&](TableStatus& status) { note_entries(status, outcomes); });
    return outcomes;
  }

  /// Takes in what a run means for the table's status, and for its next runs.
  void conclude(const RunSummary& run, const Outcomes& outcomes) {
    const bool has_failed = !run.error.empty();
    const auto waits_until = earliest(outcomes, &Outcome::waits_until);
    tracked_.with([&](TableStatus& status) {
      status.error = run.error;
      status.waits = waits_until.has_value();
      status.is_absent = !outcomes.empty() && std::ranges::all_of(outcomes, &Outcome::is_absent);
      if (!has_failed && !waits_until) {
        status.behind_since.reset();
      } else if (waits_until && !status.behind_since) {
        status.behind_since = run.began;
      }
      if (has_synced_commits(outcomes)) {
        status.last_commit = status.last_synced = outcomes.front().last_commit;
      }
    });
    retry_.is_catalog_unavailable = run.catalog_unavailable;
    retry_.waits = waits_until.has_value();
    if (waits_until && std::ranges::any_of(outcomes, &Outcome::is_absent)) {
      retry_.missing_since = retry_.missing_since.value_or(run.began);
    } else if (std::ranges::all_of(outcomes, was_applied)) {
      retry_.missing_since.reset();
    }
    retry_.awaits_files = std::ranges::any_of(outcomes, &Outcome::awaits_files);
    retry_.failures = has_failed ? retry_.failures + 1 : 0;
    retry_.again_at = waits_until;
    if (has_failed || std::ranges::any_of(outcomes, &Outcome::has_other_lease)) {
      const Clock::time_point again =
          Clock::now() +
          (has_failed ? backoff(retry_.failures, kLongestPause) : resolved_->job.table.lease);
      retry_.again_at = std::min(again, waits_until.value_or(again));
    }
    has_concluded_ = true;
    plan_comparison(outcomes, has_failed);
  }

  void plan_comparison(const Outcomes& outcomes, bool has_failed) {
    const std::chrono::milliseconds interval = verify_interval();
    if (interval.count() == 0) {
      return;
    }
    // With no state to tell, as when the table has no entry, we ask again.
    const Clock::time_point guess =
        Clock::now() + (has_failed ? std::min(interval, kVerifyRetry) : interval);
    Clock::time_point due = earliest(outcomes, &Outcome::next_comparison)
                                .value_or(std::min(guess, retry_.compare_at.value_or(guess)));
    if (tracked_.status().drift) {
      due = std::min(due, retry_.recheck_at);
    }
    retry_.compare_at = std::max(due, retry_.compare_not_before);
    if (!retry_.is_comparison_due) {
      context_.queue.add_at(item_.table, Trigger::verify, *retry_.compare_at);
    } else {
      context_.queue.cancel(item_.table, Trigger::verify);
    }
  }

  void set_timers() {
    WorkQueue& queue = context_.queue;
    // An event that waits for a writer keeps its trigger, so that a drain finishes it.
    const Trigger again = retry_.waits && retry_.trigger && is_event(*retry_.trigger)
                              ? *retry_.trigger
                              : Trigger::retry;
    if (has_concluded_ || again != retry_.retry_trigger) {
      queue.cancel(item_.table, std::exchange(retry_.retry_trigger, again));
      if (retry_.again_at) {
        queue.add_at(item_.table, again, *retry_.again_at);
      }
    }
    if (resolved_->in_shard) {
      const auto pause = until_poll(resolved_->job.schedule, std::chrono::system_clock::now());
      queue.add_at(item_.table, Trigger::poll, Clock::now() + pause);
    }
  }

  WorkerContext& context_;
  TrackedTable& tracked_;
  RetryState& retry_;
  std::shared_ptr<const runner::ResolvedJob> resolved_;
  WorkItem item_;
  std::shared_ptr<const source::Source> table_;  // Null unless this task could read it.
  bool has_measured_ = false;
  bool has_concluded_ = false;
  bool waits_for_listing_ = false;
};

}  // namespace

void run_table_task(WorkerContext& context, TrackedTable& tracked, WorkItem item) {
  TableTask(context, tracked, std::move(item)).run();
}

}  // namespace metasync::service
