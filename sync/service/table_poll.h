#pragma once

#include <cstdint>

#include "service/worker_context.h"

namespace metasync::service {

/// Reads the table's set-up, lists its commits, and keeps it watched, even while it is gone.
/// Returns a digest of all that a sync depends on. On a local disk, a mere poll reads nothing while
/// the table's change stamp stays, for five minutes at most. Throws Error.
std::uint64_t poll_table(WorkerContext& context, TrackedTable& tracked, const WorkItem& item,
                         const runner::ResolvedJob& resolved);

}  // namespace metasync::service
