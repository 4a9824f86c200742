#pragma once

#include <vector>

#include "engine/planning/planner.h"

namespace metasync::engine {

/// Fills in `plan.partitions`, once the rest of the plan says what happens to the entry.
/// `live` is from the lake and `listed` from the catalog, over the same scope.
void plan_partitions(std::vector<catalog::Partition> live, std::vector<catalog::Partition> listed,
                     const Policy& policy, const Explains& explains, Plan& plan);

}  // namespace metasync::engine
