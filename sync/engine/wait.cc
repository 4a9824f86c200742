#include "metasync/engine/wait.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "metasync/engine/status.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

/// While a table has no entry, the catalog is searched for one this often.
constexpr std::chrono::seconds kSearchInterval(10);

/// Why the watermarks and the sync state show that the entry lacks one of `commits`, or "".
std::string why_behind(const Lag& lag, const std::vector<std::string>& commits) {
  const std::string name = lag.name.text();
  if (lag.is_being_written) {
    return std::format("A sync of {} has not finished.", name);
  }
  if (lag.lacks_schema) {
    return std::format("{} lacks a change of columns. `metasync plan` shows it.", name);
  }
  const bool lacks_one = std::ranges::find_first_of(lag.unsynced, commits) != lag.unsynced.end() ||
                         (!commits.empty() && lag.last_synced < commits.back());
  return lacks_one
             ? std::format("{} is {} behind.", name, text::count_of(lag.commits_behind, "commit"))
             : "";
}

/// The same by a plan, for when they can't tell.
std::string why_incomplete(TableSettings settings, catalog::MetaSyncOperations& catalog,
                           const Environment& environment) {
  settings.policy.comparison = Comparison::never;
  for (const Outcome& outcome : plan_table(settings, catalog, environment)) {
    const Counts& counts = outcome.counts;
    if (!outcome.error.empty()) {
      return outcome.error;
    }
    if (counts.partitions_added > 0 || (settings.policy.conditional && outcome.drift)) {
      return std::format("{} lacks changes. `metasync plan` shows them.", outcome.plan.name.text());
    }
  }
  return "";
}

}  // namespace

CommitWait::CommitWait(const std::optional<std::string>& commit) {
  if (!commit) {
    return;
  }
  given_ = text::trim(*commit);
  if (!text::is_digits(given_)) {
    throw ConfigError(std::format(
        "The commit {:?} is no instant time or version. Give its digits, as `metasync inspect` "
        "lists them.",
        given_));
  }
  commits_ = {given_};
}

std::optional<std::string> CommitWait::commit() const {
  return commits_ && !commits_->empty() ? std::optional(commits_->back()) : std::nullopt;
}

std::string CommitWait::check_lake(const source::Source& table) {
  if (!given_.empty()) {
    commits_ = {table.commit_id(given_)};
  }
  const std::unique_ptr<source::Snapshot> snapshot = table.snapshot();
  const auto active = snapshot->commits() | std::views::transform(&source::Commit::id) |
                      std::ranges::to<std::vector>();
  commits_ = commits_.value_or(active);
  const std::optional<std::string> last = commit();
  // One that is older than all these has been archived.
  is_complete_ = !last || std::ranges::contains(active, *last) ||
                 (!active.empty() && *last < active.front() && !snapshot->has_whole_history());
  return is_complete_ ? "" : std::format("The table has no completed commit {}.", *last);
}

std::string CommitWait::check(TableSettings settings, catalog::MetaSyncOperations& catalog,
                              const Environment& environment) {
  if (!is_complete_) {
    if (std::string why_not = check_lake(*open_table(settings, environment)); !why_not.empty()) {
      return why_not;
    }
  }
  if (!entries_.empty()) {
    settings.search.known = entries_;
  }
  settings.search.not_before = environment.now() - kSearchInterval;
  const std::vector<Lag> lags = measure_lag(settings, catalog, environment);
  if (const auto missing = std::ranges::find(lags, false, &Lag::exists); missing != lags.end()) {
    return std::format("{} is not in the catalog.", missing->name.text());
  }
  entries_ = lags | std::views::transform(&Lag::name) | std::ranges::to<std::vector>();
  bool needs_plan = !std::ranges::all_of(lags, &Lag::is_certain);
  for (const Lag& lag : lags) {
    if (std::string why = why_behind(lag, *commits_); !why.empty()) {
      // With a conditional sync, a commit that changes nothing moves no watermark.
      if (!settings.policy.conditional || lag.is_being_written) {
        return why;
      }
      needs_plan = true;
    }
  }
  return needs_plan ? why_incomplete(settings, catalog, environment) : "";
}

}  // namespace metasync::engine
