#pragma once

#include <vector>

#include "engine/planning/planner.h"
#include "metasync/engine/status.h"

namespace metasync::engine {

/// The commits of the active timeline that an entry lacks, as far as its sync state and its
/// watermark tell. It reads nothing.
[[nodiscard]] std::vector<source::Commit> unsynced_commits(const Observed& observed,
                                                           source::Snapshot& snapshot);

/// All but the name and `time_behind`.
[[nodiscard]] Lag lag_of(const Observed& observed, source::Snapshot& snapshot);

}  // namespace metasync::engine
