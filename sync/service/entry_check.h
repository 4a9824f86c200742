#pragma once

#include "service/table_registry.h"
#include "service/worker_context.h"

namespace metasync::service {

/// Has each table synced that has lost an entry or got one back, which nothing else would notice
/// while it is idle. It costs one listing of names for each database.
void check_entries(WorkerContext& context, const TableRegistry& registry);

}  // namespace metasync::service
