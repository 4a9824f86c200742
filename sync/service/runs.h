#pragma once

#include <exception>
#include <span>
#include <vector>

#include "service/worker_context.h"

namespace metasync::service {

/// Fills in the run from its catalog tables' outcomes: the worst status, and the counts' sums.
void summarize(RunSummary& run, std::span<const engine::Outcome> outcomes);
/// The periodic comparison is one run of the engine, which `whole` sums up. This tells it as the
/// "verify", the "repair" of what that found, and the "sync" of commits that had come meanwhile.
[[nodiscard]] std::vector<RunSummary> runs_in_comparison(const RunSummary& whole,
                                                         std::span<const engine::Outcome> outcomes,
                                                         bool repairs);
void fail(RunSummary& run, const std::exception& error);

/// Ends the run, and tells the table's history, the metrics and the log. An error or a warning that
/// the table's last run had too is not logged again. Only for the worker that holds the table.
void record(WorkerContext& context, TrackedTable& tracked, RunSummary& run,
            std::span<const engine::Outcome> outcomes);

}  // namespace metasync::service
