#include "engine/lag.h"

#include <algorithm>

namespace metasync::engine {

namespace {

using Commits = std::vector<source::Commit>;

/// The cursor knows of late finishers, whatever settings the last sync had. But it also passes
/// commits whose partitions were refused.
std::optional<Commits> unsynced_by_cursor(const Observed& observed, source::Snapshot& snapshot) {
  const std::optional<Checkpoint>& checkpoint = observed.state.checkpoint;
  if (!checkpoint || !observed.state.refused.empty() ||
      checkpoint->watermark_digest != watermark_digest(*observed.entry)) {
    return std::nullopt;
  }
  source::Changes changes = snapshot.changes_since(checkpoint->cursor);
  const bool is_known = changes.unknown_because.empty() || !changes.commits.empty();
  return is_known ? std::optional(std::move(changes.commits)) : std::nullopt;
}

Commits unsynced_by_watermarks(const Observed& observed, const source::Snapshot& snapshot) {
  if (!observed.entry) {
    return snapshot.commits();
  }
  const std::string commit = observed.entry->parameter(catalog::kLastCommitKey);
  const std::string completion = observed.entry->parameter(catalog::kLastCompletionKey);
  Commits later;
  std::ranges::copy_if(snapshot.commits(), std::back_inserter(later), [&](const auto& one) {
    return one.id > commit || (!completion.empty() && one.completion > completion);
  });
  return later;
}

}  // namespace

Commits unsynced_commits(const Observed& observed, source::Snapshot& snapshot) {
  std::optional<Commits> known = unsynced_by_cursor(observed, snapshot);
  return known ? *std::move(known) : unsynced_by_watermarks(observed, snapshot);
}

Lag lag_of(const Observed& observed, source::Snapshot& snapshot) {
  Lag lag{.exists = observed.entry.has_value(), .last_commit = snapshot.last_commit()};
  if (observed.entry && observed.entry->parameters.contains(catalog::kLastCommitKey)) {
    lag.last_synced = observed.entry->parameter(catalog::kLastCommitKey);
  }
  std::optional<Commits> known = unsynced_by_cursor(observed, snapshot);
  lag.is_certain = known.has_value();
  lag.lacks_schema = known && lag.last_commit && observed.state.checkpoint->entry_digest.empty();
  lag.is_being_written = !observed.state.leases.empty() && !observed.state.checkpoint;
  Commits commits = known ? *std::move(known) : unsynced_by_watermarks(observed, snapshot);
  if (commits.empty() && lag.lacks_schema) {
    commits.push_back(snapshot.commits().back());
  }
  for (const source::Commit& commit : commits) {
    const source::Time completed = snapshot.completion_of(commit);
    lag.behind_since = std::min(completed, lag.behind_since.value_or(completed));
    lag.unsynced.push_back(commit.id);
  }
  lag.commits_behind = lag.unsynced.size();
  return lag;
}

}  // namespace metasync::engine
