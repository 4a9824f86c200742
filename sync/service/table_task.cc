#include <algorithm>
#include <utility>

#include "metasync/errors.h"
#include "service/notifications.h"
#include "service/runs.h"
#include "service/table_poll.h"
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

/// How often a table that may get no entry from us is checked for one from its owner.
constexpr std::chrono::minutes kOwnerRecheck(5);

std::optional<Clock::time_point> timer_for(const Outcomes& outcomes,
                                           std::optional<Time> Outcome::* field) {
  return earliest(outcomes, field).transform([](Time time) {
    const auto left = time - std::chrono::system_clock::now();
    return Clock::now() + left;
  });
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
      tracked_.with([&](TableStatus& now) {
        now = {.id = now.id, .resolved = now.resolved, .is_paused = now.is_paused};
      });
      return;
    }
    retry_.trigger = std::min(item_.trigger, retry_.trigger.value_or(item_.trigger));
    take_requests();
    note_whether_to_compare();
    if (is_paused()) {
      watch_while_paused();
      return;
    }
    const bool was_attempted = sync_if_due();
    if (was_attempted && !retry_.waits) {
      retry_.acks.clear();
      retry_.trigger.reset();
    }
    if (was_attempted && (retry_.is_comparison_due || retry_.requests.compare)) {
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

  bool is_paused() const {
    return tracked_.with([](const TableStatus& status) { return status.is_paused; });
  }

  void take_requests() {
    tracked_.ask([&own = retry_.requests](Requests& asked) {
      own.sync |= asked.sync;
      own.full |= asked.full;
      own.compare |= asked.compare;
      own.approval = asked.approval ? asked.approval : own.approval;
      own.edited.added.merge(asked.edited.added);
      own.edited.altered_or_dropped.merge(asked.edited.altered_or_dropped);
      asked = {};
    });
  }

  /// Whether the last comparison left something that only another can clear.
  bool needs_recheck() const {
    return tracked_.with(
        [](const TableStatus& status) { return status.drift || !status.comparison_error.empty(); });
  }

  void note_whether_to_compare() {
    // A reload is the way to ask whether drift has been repaired.
    const bool is_reloaded = resolved_ != retry_.tried_job;
    if (is_reloaded) {
      retry_.compare_not_before = {};
    }
    retry_.is_comparison_due |= item_.verifies || (is_reloaded && needs_recheck());
    // A timer may be left from before a reload that turned comparisons off.
    retry_.is_comparison_due &= verify_interval().count() > 0;
  }

  void note_behind() {
    tracked_.with([&](TableStatus& now) {
      now.behind_since = now.behind_since.value_or(item_.asked_at.value_or(began_));
    });
  }

  /// Its lag still shows. Its events count as dealt with, since resuming it syncs it.
  void watch_while_paused() {
    retry_.acks.clear();
    retry_.trigger.reset();
    retry_.requests = {};
    retry_.asked_at.reset();
    try {
      if (poll_table(context_, tracked_, item_, *resolved_) != retry_.tried_timeline) {
        note_behind();
      }
    } catch (const std::exception&) {
      tracked_.with([](TableStatus& status) { status.table.reset(); });
    }
    set_poll_timer();
  }

  /// For a table that can't be read.
  void conclude_unread(RunSummary& run, const std::exception& error) {
    retry_.tried_timeline.reset();
    retry_.requests = {};
    tracked_.with([](TableStatus& status) { status.table.reset(); });
    Outcomes outcomes;
    if (dynamic_cast<const engine::TableGone*>(&error) == nullptr) {
      fail(run, error);
    } else {
      run.status = engine::Status::skipped;
      outcomes.push_back(
          {.plan = {.warnings = {error.what()}}, .status = run.status, .is_gone = true});
    }
    if (run.error.empty() && tracked_.with([](const TableStatus& now) { return now.is_gone; })) {
      return;  // One run in its history says so.
    }
    record(context_, tracked_, run, outcomes);
    conclude(run, outcomes);
  }

  /// False if the table waits for its catalog, or for room.
  bool sync_if_due() {
    Requests& requests = retry_.requests;
    RunSummary run{.kind = requests.full ? "repair" : "sync", .trigger = item_.trigger};
    std::uint64_t seen = 0;
    try {
      seen = poll_table(context_, tracked_, item_, *resolved_);
      table_ = tracked_.table();
    } catch (const std::exception& error) {
      conclude_unread(run, error);
      return true;
    }
    // Two services that fail on one table would otherwise set each other off.
    const bool is_asked =
        requests.sync && (item_.trigger != Trigger::catalog || retry_.failures == 0);
    if (seen != retry_.tried_timeline || resolved_ != retry_.tried_job) {
      note_behind();
    } else if (!is_asked && !retry_.awaits_files &&
               Clock::now() < retry_.again_at.value_or(Clock::time_point::max())) {
      return !retry_.is_catalog_unavailable;
    }
    requests.sync = true;  // Until it has been attempted.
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
    record(context_, tracked_, run, *outcomes);
    conclude(run, *outcomes);
    requests.sync = false;
    if (!retry_.waits && !run.catalog_unavailable) {
      // The next attempt must still mend what was edited.
      engine::EditedPartitions edited = std::move(requests.edited);
      requests = {.compare = requests.compare};
      if (!run.error.empty()) {
        requests.edited = std::move(edited);
      }
    }
    return !run.catalog_unavailable;
  }

  void compare() {
    const Trigger trigger = retry_.requests.compare ? Trigger::request : Trigger::verify;
    if (!table_ || is_paused() || context_.queue.is_closed() ||
        context_.breaker.holds_back(*resolved_->job.endpoint, item_.table) ||
        (retry_.size != TableSize::small && !is_admitted(trigger))) {
      return;
    }
    RunSummary whole{.trigger = trigger};
    const bool is_forced = retry_.requests.compare || needs_recheck();
    const std::optional<Outcomes> outcomes =
        attempt(whole, is_forced ? Comparison::now : Comparison::when_due, trigger);
    if (!outcomes) {
      return;
    }
    for (RunSummary& run :
         runs_in_comparison(whole, *outcomes, resolved_->job.table.policy.repair)) {
      record(context_, tracked_, run, *outcomes);
    }
    const bool stands = std::ranges::any_of(*outcomes, [](const Outcome& outcome) {
      return outcome.comparison && outcome.comparison->found && !outcome.comparison->repaired;
    });
    const Clock::time_point now = Clock::now();
    retry_.is_comparison_due = whole.catalog_unavailable;
    retry_.requests.compare &=
        whole.catalog_unavailable || earliest(*outcomes, &Outcome::waits_until);
    retry_.compare_at.reset();
    // If it is still due, as when it failed, it must not be made without a pause.
    const bool is_over = timer_for(*outcomes, &Outcome::next_comparison) > now;
    const auto pause = stands ? kDriftRecheck : kVerifyRetry;
    retry_.recheck_at = now + pause;
    retry_.compare_not_before = is_over ? now : now + std::min(verify_interval(), pause);
    conclude(whole, *outcomes, /*was_comparison=*/true);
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

  engine::TableSettings settings_at(Time began, Comparison comparison, Trigger trigger) {
    const TableStatus status = tracked_.status();
    engine::TableSettings settings = settings_for(status, *resolved_);
    settings.policy.comparison = comparison;
    settings.policy.full |= retry_.requests.full && comparison == Comparison::never;
    // An entry that was registered again may carry its old sync state, and no partition.
    settings.policy.full |= !status.absent.empty() && comparison == Comparison::never;
    if (retry_.requests.edited.size() > 0 && comparison == Comparison::never) {
      settings.edited = std::make_shared<engine::EditedPartitions>(retry_.requests.edited);
    }
    settings.policy.ddl_grace = resolved_->job.schedule.ddl_grace;
    settings.search.missing_since = retry_.missing_since.value_or(began);
    // Or each commit of such a table would list the catalog.
    const bool may_be_late =
        !status.absent.empty() && !settings.policy.create && trigger != Trigger::request;
    settings.search.not_before =
        std::exchange(retry_.asked_at, {})
            .value_or(may_be_late ? began - kOwnerRecheck : item_.asked_at.value_or(began));
    settings.search.before_listing = [this, trigger] { return permit_to_list(trigger); };
    return settings;
  }

  /// Nullopt if it is long work, and there is no room for that.
  std::optional<Outcomes> attempt(RunSummary& run, Comparison comparison, Trigger trigger) {
    const engine::TableSettings settings = settings_at(run.began, comparison, trigger);
    const Approval* approval =
        comparison == Comparison::never ? retry_.requests.approval.get() : nullptr;
    Outcomes outcomes;
    try {
      outcomes = context_.run(
          engine::sync_table, *resolved_, settings, [&] { return is_admitted(trigger); }, approval);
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
    announce_changes(context_, tracked_.status(), trigger, outcomes);
    return outcomes;
  }

  /// Takes in what a run means for the table's status, and for its next runs.
  void conclude(const RunSummary& run, const Outcomes& outcomes, bool was_comparison = false) {
    const bool has_failed = !run.error.empty();
    const auto waits_until = timer_for(outcomes, &Outcome::waits_until);
    const bool was_failing = tracked_.with([&](TableStatus& status) {
      const bool before = !status.error().empty();
      note_run(status, run, outcomes, was_comparison);
      return before;
    });
    const TableStatus status = tracked_.status();
    announce_health(context_, status, was_failing);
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
    } else if (status.health() == Health::unregistered) {
      retry_.again_at = Clock::now() + kOwnerRecheck;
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
    Clock::time_point due = timer_for(outcomes, &Outcome::next_comparison)
                                .value_or(std::min(guess, retry_.compare_at.value_or(guess)));
    if (needs_recheck()) {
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
    set_poll_timer();
  }

  void set_poll_timer() {
    if (resolved_->in_shard) {
      context_.queue.add_at(item_.table, Trigger::poll, next_poll(resolved_->job.schedule));
    }
  }

  WorkerContext& context_;
  TrackedTable& tracked_;
  RetryState& retry_;
  std::shared_ptr<const runner::ResolvedJob> resolved_;
  WorkItem item_;
  Time began_ = std::chrono::system_clock::now();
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
