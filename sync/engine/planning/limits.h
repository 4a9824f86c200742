#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/planning/planner.h"

namespace metasync::engine {

// Left to the server, what the catalog can't hold would fail obscurely and half way.

/// The names of the columns that it can't hold. It adds a refusal for each.
[[nodiscard]] std::set<std::string> unfit_fields(const lake::Schema& fields,
                                                 const catalog::Limits& limits,
                                                 std::vector<std::string>& refusals);

/// Blocks the plan if it can't hold the entry.
void check_entry_limits(const Observed& observed, Plan& plan);

/// Adds a refusal if it can't drop what the plan does.
void check_drops(const catalog::Capabilities& capabilities, Plan& plan);

/// Why it can't hold this partition of `entry`, and the remedy; or "".
[[nodiscard]] std::string partition_refusal(const catalog::Table& entry,
                                            const catalog::Partition& partition,
                                            const catalog::Capabilities& capabilities);

}  // namespace metasync::engine
