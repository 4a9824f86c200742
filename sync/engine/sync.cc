#include "metasync/engine/sync.h"

#include <algorithm>
#include <array>
#include <format>
#include <future>
#include <ranges>
#include <utility>

#include "engine/absence.h"
#include "engine/apply/applier.h"
#include "engine/comparison.h"
#include "engine/lag.h"
#include "engine/planning/columns.h"
#include "engine/planning/entry.h"
#include "engine/table_differ.h"
#include "metasync/backoff.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

/// A race is cheap to run again. A lost reply may have cost a whole timeout.
constexpr int kMostAttempts = 8;
constexpr int kMostLostReplies = 3;
constexpr std::chrono::milliseconds kFirstPause(40);

Counts counts_of(const Plan& plan) {
  const PartitionChanges& changes = plan.partitions;
  const auto added =
      std::ranges::count(plan.columns, ColumnChange::Kind::added, &ColumnChange::kind);
  return {.columns_added = static_cast<std::size_t>(added),
          .partitions_added = changes.add.size(),
          .partitions_updated = changes.move.size() + changes.refresh.size() + changes.touch.size(),
          .partitions_dropped = changes.drop.size()};
}

bool is_long(const Plan& plan) {
  const Counts counts = counts_of(plan);
  return plan.cascade ||
         counts.partitions_added + counts.partitions_updated + counts.partitions_dropped >
             catalog::kDefaultBatchSize;
}

/// A later attempt plans what an earlier one left undone, so the larger count is the whole.
Counts larger(const Counts& a, const Counts& b) {
  return {std::max(a.columns_added, b.columns_added),
          std::max(a.partitions_added, b.partitions_added),
          std::max(a.partitions_updated, b.partitions_updated),
          std::max(a.partitions_dropped, b.partitions_dropped)};
}

bool shows_drift(const Plan& plan, const Policy& policy) {
  return plan.entry != EntryChange::none || !plan.partitions.only_touches() ||
         !plan.partitions.withheld.empty() || !plan.refusals.empty() ||
         (!policy.conditional && plan.final_parameters.contains(catalog::kLastCommitKey));
}

std::string describe_withheld(const Plan& plan) {
  const std::vector<catalog::Partition>& withheld = plan.partitions.withheld;
  return std::format(
      "The catalog keeps {} that the lake does not give, such as {:?} at {:?}, as no instant "
      "explains it. "
      "Check the storage and the partition settings; to drop them, pass --allow-mass-drop.",
      text::count_of(withheld.size(), "partition"), text::join(withheld.front().values, ","),
      withheld.front().path);
}

void fail(Outcome& outcome, std::string message) {
  outcome.status = Status::failed;
  outcome.error = std::move(message);
}

void note_state(const SyncState& state, Outcome& outcome) {
  outcome.compared_at = state.compared;
  outcome.has_standing_drift = state.drifted;
}

void note_lag(const Observed& observed, source::Snapshot& snapshot, Outcome& outcome) {
  Lag lag = lag_of(observed, snapshot);
  outcome.last_synced = std::move(lag.last_synced);
  outcome.new_commits = std::move(lag.unsynced);
  outcome.behind_since = lag.behind_since;
  note_state(observed.state, outcome);
}

/// One catalog table's part in a run.
struct EntrySync {
  source::View view;
  Outcome outcome;
  Observed observed;  // In this attempt.
  RunRecord record{.lease_id = new_lease_id()};
  bool is_done = false;
  bool must_recreate = false;
  std::string schema_refusal;  // For these two, see Observed.
  bool refuses_new_columns = false;
  /// The state that an incremental attempt began from, if it wrote no more than its lease and
  /// partitions.
  std::optional<SyncState> began_from;
};

/// One reading of the lake, which several runs may share. Each part is read on first use.
class LakeReader {
 public:
  LakeReader(const TableSettings& settings, const Environment& environment)
      : settings_(settings), environment_(environment) {}

  const source::Source& table() {
    return *(table_ ? table_ : table_ = open_table(settings_, environment_));
  }
  source::Snapshot& snapshot() { return *(snapshot_ ? snapshot_ : snapshot_ = table().snapshot()); }

 private:
  const TableSettings& settings_;
  const Environment& environment_;
  std::shared_ptr<const source::Source> table_;
  std::unique_ptr<source::Snapshot> snapshot_;
};

/// The one path of sync, plan and verify: read, decide, and apply if asked to. A race with a writer
/// or with another sync starts it again, for the tables that are not done.
class SyncRun {
 public:
  SyncRun(const Target& target, const Environment& environment, bool writes)
      : settings_(*target.settings),
        catalog_(*target.catalog),
        environment_(environment),
        writes_(writes) {}

  /// Reads the entries. Every run that shares `reader` does so before any takes its snapshot, so
  /// that no sync state is newer than that.
  void begin(LakeReader& reader) {
    try {
      check_table_properties(settings_.mapping.table_properties);
      if (settings_.batch_size == 0) {
        throw ConfigError("--batch-sync-num is 0. Give a number above 0.");
      }
      if (environment_.while_opening) {
        std::future<void> meanwhile = std::async(std::launch::async, environment_.while_opening);
        name_default_entries(reader.table());
        meanwhile.get();
      }
      read_entries(reader.table());
    } catch (...) {
      failure_to_begin_ = std::current_exception();
    }
  }

  std::vector<Outcome> finish(LakeReader& reader) && {
    try {
      attempt_until_done(reader);
    } catch (const TableGone& gone) {
      name_entries({});
      for (EntrySync& one : entries_) {
        one.outcome.status = Status::skipped;
        one.outcome.is_gone = true;
        one.outcome.plan.warnings.emplace_back(gone.what());
      }
    } catch (const Error& error) {
      fail_the_rest(error);
    } catch (const std::bad_alloc&) {
      fail_the_rest(Error(std::format("Out of memory on {:?}. Allow more.", settings_.base_path)));
    }
    return entries_ | std::views::transform(&EntrySync::outcome) | std::views::as_rvalue |
           std::ranges::to<std::vector>();
  }

 private:
  void attempt_until_done(LakeReader& first) {
    int lost_replies = 0;
    Backoff backoff(kFirstPause);
    for (int attempt = 1; entries_.empty() || !std::ranges::all_of(entries_, &EntrySync::is_done);
         ++attempt) {
      if (attempt > 2) {
        backoff.pause();  // Two runs that keep undoing each other's state must fall out of step.
      }
      try {
        if (attempt > 1) {
          LakeReader again(settings_, environment_);
          read_entries(again.table());
          decide_and_apply(again);
        } else if (failure_to_begin_) {
          std::rethrow_exception(failure_to_begin_);
        } else {
          decide_and_apply(first);
        }
      } catch (const OutcomeUnknown&) {
        rethrow_if(++lost_replies >= kMostLostReplies);
      } catch (const CatalogConflict&) {
        rethrow_if(attempt >= kMostAttempts);
      } catch (const LakeChanged&) {
        rethrow_if(attempt >= kMostAttempts);
      }
    }
  }

  static void rethrow_if(bool condition) {
    if (condition) {
      std::rethrow_exception(std::current_exception());
    }
  }

  /// So that the outcomes have names if the catalog or the lake does not answer.
  void name_entries(const std::vector<catalog::TableName>& defaults) {
    const std::vector<catalog::TableName>& given = settings_.search.entries;
    entries_.clear();
    for (const catalog::TableName& name : given.empty() ? defaults : given) {
      entries_.push_back({.view = {.name = name}, .outcome = {.plan = {.name = name}}});
    }
  }

  void name_default_entries(const source::Source& table) {
    name_entries(views_of(settings_, table) | std::views::transform(&source::View::name) |
                 std::ranges::to<std::vector>());
  }

  void read_entries(const source::Source& table) {
    if (!is_adjusted_) {
      name_default_entries(table);
      settings_ = adjusted_to(settings_, table, catalog_.capabilities());
      is_adjusted_ = true;
    }
    began_ = environment_.now();
    // The views may be others at each attempt, as when a writer has just registered the table.
    std::vector<ObservedView> entries = find_entries(settings_, table, catalog_);
    std::vector<EntrySync> earlier = std::exchange(entries_, {});
    for (ObservedView& entry : entries) {
      const auto same = std::ranges::find(earlier, entry.view.name,
                                          [](const EntrySync& one) { return one.view.name; });
      EntrySync& one = entries_.emplace_back(
          same == earlier.end() ? EntrySync{.outcome = {.plan = {.name = entry.view.name}}}
                                : *same);
      one.view = std::move(entry.view);
      one.observed = std::move(entry.observed);
    }
  }

  /// Ends the jobs whose entries don't exist and must not be made now.
  void skip_absent(source::Snapshot& snapshot) {
    const auto is_absent = [](const EntrySync& one) { return !one.is_done && !one.observed.entry; };
    const auto first = std::ranges::find_if(entries_, is_absent);
    if (first == entries_.end() || (!catalog_.capabilities().views && settings_.policy.create) ||
        std::ranges::any_of(entries_,
                            [](const EntrySync& one) { return one.record.has_written; })) {
      return;
    }
    const MissingEntryDecision absence = check_missing_entry(first->view.name, snapshot, settings_,
                                                             catalog_, environment_.now(), writes_);
    for (EntrySync& one : entries_) {
      if (is_absent(one) &&
          (absence.is_left_to_owner || absence.is_dropped || absence.waits_until)) {
        one.is_done = one.outcome.is_absent = true;
        one.outcome.status = Status::skipped;
        one.outcome.last_commit = snapshot.last_commit();
        one.outcome.waits_until = absence.waits_until;
        if (absence.is_dropped) {
          one.outcome.plan.warnings.emplace_back(
              "The entry was dropped, and stays away until the table's next commit. To bring it "
              "back now, sync the table by its --base-path.");
        }
      }
    }
  }

  void decide_and_apply(LakeReader& reader) {
    skip_absent(reader.snapshot());
    std::vector<std::pair<EntrySync*, Decision>> decisions = decide_all(reader);
    if (writes_ && environment_.before_full_scan &&
        std::ranges::any_of(decisions,
                            [](const auto& pair) { return is_long(pair.second.plan); })) {
      environment_.before_full_scan();
    }
    // A metastore makes a new entry's folder if there is none. If a writer's CREATE TABLE then gets
    // in first, it deletes that folder again, with the writer's new table in it.
    const auto creates = [](const auto& pair) {
      return pair.second.plan.entry == EntryChange::create;
    };
    if (writes_ && std::ranges::any_of(decisions, creates) && !reader.table().is_current()) {
      throw LakeChanged(
          std::format("{:?} keeps being deleted or set up anew. Try again.", settings_.base_path));
    }
    if (writes_ && environment_.before_apply) {
      for (const auto& [one, decision] : decisions) {
        environment_.before_apply(decision.plan);
      }
    }
    const auto refused = std::ranges::find_if(
        decisions, [](const auto& pair) { return pair.second.plan.is_blocked; });
    const std::string blocker = refused == decisions.end() ? "" : refused->first->view.name.text();
    for (auto& [one, decision] : decisions) {
      one->outcome.drift |= shows_drift(decision.plan, settings_.policy) ||
                            one->outcome.comparison.value_or(Drift()).found;
      if (decision.plan.is_blocked) {
        fail(one->outcome, text::join(decision.plan.refusals, " "));
      } else if (writes_ && !blocker.empty() && decision.plan.writes()) {
        fail(one->outcome, std::format("Left as it is, because {:?} was refused.", blocker));
      } else if (!carry_out(*one, decision)) {
        continue;
      }
      one->outcome.plan = std::move(decision.plan);
      one->is_done = true;
    }
  }

  std::vector<std::pair<EntrySync*, Decision>> decide_all(LakeReader& reader) {
    source::Snapshot& snapshot = reader.snapshot();
    std::vector<std::pair<EntrySync*, Decision>> decisions;
    for (EntrySync& one : entries_) {
      if (one.is_done) {
        continue;
      }
      Observed observed = std::move(one.observed);
      one.outcome.last_commit = snapshot.last_commit();
      one.outcome.last_commit_key = snapshot.last_commit_key();
      if (!one.record.has_written) {
        note_lag(observed, snapshot, one.outcome);
      }
      for (const auto& [id, deadline] : observed.state.leases) {
        if (id == one.record.lease_id ||
            deadline < std::chrono::floor<Deadline::duration>(began_)) {
          observed.releasable_leases.push_back(id);
        }
      }
      one.outcome.has_other_lease =
          observed.releasable_leases.size() < observed.state.leases.size();
      observed.schema_refusal = one.schema_refusal;
      observed.refuses_new_columns = one.refuses_new_columns;
      if (one.record.has_written) {
        resume(one, observed);
      }
      TableSettings settings = keeping_conventions(settings_, observed, snapshot);
      settings.policy.force_recreate |= one.must_recreate;
      decisions.emplace_back(&one,
                             TableDiffer(reader.table(), snapshot, catalog_, settings, environment_)
                                 .read_and_plan(one.view, std::move(observed), one.outcome));
    }
    return decisions;
  }

  /// A conflict with an edit that is no sync's leaves our lease and nothing else in the state, so
  /// the next attempt can begin where the last did.
  static void resume(const EntrySync& one, Observed& observed) {
    SyncState& state = observed.state;
    observed.resumes = one.began_from && state.serial == one.began_from->serial + 1 &&
                       state.leases.size() == 1 && state.leases.contains(one.record.lease_id);
    if (observed.resumes) {
      state.checkpoint = one.began_from->checkpoint;
      state.missing = one.began_from->missing;
      state.refused = one.began_from->refused;
    } else {
      observed.full_because = "the first attempt was interrupted";
    }
  }

  /// False if the job needs another attempt.
  bool carry_out(EntrySync& one, const Decision& decision) {
    const Plan& plan = decision.plan;
    Outcome& outcome = one.outcome;
    const Counts earlier = std::exchange(outcome.counts, larger(outcome.counts, counts_of(plan)));
    if (plan.writes() && !decision.is_bookkeeping && outcome.status != Status::created) {
      outcome.status = plan.entry == EntryChange::create ? Status::created : Status::updated;
    }
    try {
      if (writes_) {
        one.began_from = plan.full_because.empty() && !plan.cascade && !one.record.has_written
                             ? std::optional(SyncState::of(plan.before.value()))
                             : std::nullopt;
        apply_and_note(one, decision);
      }
    } catch (const CatalogRefusal& refusal) {
      if (dynamic_cast<const SchemaChangeRefused*>(&refusal) != nullptr &&
          prepare_schema_fallback(one, plan, refusal)) {
        outcome.counts = earlier;
        return false;
      }
      abandon(one, refusal.what());
      return true;
    }
    std::vector<std::string> errors = plan.refusals;
    if (!plan.partitions.withheld.empty()) {
      errors.push_back(describe_withheld(plan));
    }
    if (!errors.empty()) {
      fail(outcome, text::join(errors, " "));
    }
    outcome.next_comparison = next_comparison(decision.state, settings_);
    outcome.awaits_files = !decision.state.missing.empty();
    if (outcome.comparison && outcome.comparison->found) {
      outcome.comparison->repaired =
          writes_ && settings_.policy.repair && plan.partitions.withheld.empty();
    }
    return true;
  }

  void apply_and_note(EntrySync& one, const Decision& decision) {
    try {
      apply(decision, settings_, catalog_, environment_, one.record);
    } catch (const CatalogError& error) {
      if (one.record.has_written || dynamic_cast<const OutcomeUnknown*>(&error) != nullptr) {
        one.outcome.interrupted.push_back(decision.plan);
      }
      throw;
    }
    one.outcome.has_applied = decision.plan.writes() && !decision.is_bookkeeping;
    note_state(decision.state, one.outcome);
  }

  /// After the catalog has refused a change of columns that the plan did not foresee. False if
  /// nothing is left to try.
  bool prepare_schema_fallback(EntrySync& one, const Plan& plan,
                               const CatalogRefusal& refusal) const {
    if (one.refuses_new_columns || one.must_recreate) {
      return false;
    }
    one.refuses_new_columns = !retypes_or_removes(plan.columns);
    one.must_recreate = settings_.policy.recreate_on_error && !one.refuses_new_columns;
    one.schema_refusal = refusal.what();
    return true;
  }

  static void abandon(EntrySync& one, std::string message) {
    fail(one.outcome, std::move(message));
    if (!one.record.has_written) {
      one.outcome.counts = {};
    }
  }

  void fail_the_rest(const Error& error) {
    if (entries_.empty()) {
      name_entries({base_name(settings_, {})});
    }
    for (EntrySync& one : entries_) {
      if (!one.is_done) {
        abandon(one, error.what());
        one.outcome.misconfigured = dynamic_cast<const ConfigError*>(&error) != nullptr;
        // After a lost reply the catalog answered the reads, so the trouble is this table's.
        one.outcome.catalog_unavailable =
            dynamic_cast<const CatalogUnavailable*>(&error) != nullptr;
        one.outcome.drift = false;  // It could not be told.
      }
    }
  }

  TableSettings settings_;
  catalog::MetaSyncOperations& catalog_;
  const Environment& environment_;
  bool writes_;
  bool is_adjusted_ = false;
  std::vector<EntrySync> entries_;
  std::chrono::system_clock::time_point began_;  // This attempt.
  std::exception_ptr failure_to_begin_;
};

std::vector<std::vector<Outcome>> run_all(std::span<const Target> targets,
                                          const Environment& environment, bool writes) {
  if (targets.empty()) {
    return {};
  }
  LakeReader reader(*targets.front().settings, environment);
  std::vector<SyncRun> runs;
  runs.reserve(targets.size());
  for (const Target& target : targets) {
    runs.emplace_back(target, environment, writes).begin(reader);
  }
  std::vector<std::vector<Outcome>> outcomes;
  outcomes.reserve(runs.size());
  for (SyncRun& run : runs) {
    outcomes.push_back(std::move(run).finish(reader));
  }
  return outcomes;
}

}  // namespace

std::string_view to_string(Status status) {
  constexpr std::array<std::string_view, 5> kNames{"created", "updated", "unchanged", "skipped",
                                                   "failed"};
  return kNames.at(std::to_underlying(status));
}

std::vector<Outcome> sync_table(const TableSettings& settings, catalog::MetaSyncOperations& catalog,
                                const Environment& environment) {
  return std::move(sync_targets(std::array{Target{&settings, &catalog}}, environment).front());
}

std::vector<Outcome> plan_table(const TableSettings& settings, catalog::MetaSyncOperations& catalog,
                                const Environment& environment) {
  return std::move(plan_targets(std::array{Target{&settings, &catalog}}, environment).front());
}

std::vector<std::vector<Outcome>> sync_targets(std::span<const Target> targets,
                                               const Environment& environment) {
  return run_all(targets, environment, /*writes=*/true);
}

std::vector<std::vector<Outcome>> plan_targets(std::span<const Target> targets,
                                               const Environment& environment) {
  return run_all(targets, environment, /*writes=*/false);
}

}  // namespace metasync::engine
