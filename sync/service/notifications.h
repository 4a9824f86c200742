#pragma once

#include <span>

#include "service/worker_context.h"

/// What the audit log and the webhook are told. Neither can fail a run.
namespace metasync::service {

/// After a run that may have written to the catalog.
void announce_changes(WorkerContext& context, const TableStatus& table, Trigger trigger,
                      std::span<const engine::Outcome> outcomes);

/// After a run has been taken into the table's status.
void announce_health(WorkerContext& context, const TableStatus& table, bool was_failing);

}  // namespace metasync::service
