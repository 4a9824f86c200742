#pragma once

#include "service/workshop.h"

namespace metasync::service {

/// Lists the table's timeline, syncs if that or anything else calls for it, and sets the table's
/// timers. Failures go into its standing and the log.
void visit(Workshop& workshop, Tracker& tracker, Task task);

}  // namespace metasync::service
