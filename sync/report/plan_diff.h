#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metasync/engine/sync.h"

namespace metasync::report {

/// One value that a plan changes.
struct Difference {
  std::string part;  // Such as "property".
  std::string name;
  std::optional<std::string> before;  // Nullopt if it is added.
  std::optional<std::string> after;   // Nullopt if it is removed.

  bool operator==(const Difference&) const = default;
};

/// What the plan changes in the entry's "location", "format", "serde" and "property" parts, the
/// watermarks last. Our own sync state is left out, Spark's schema is one summary, and secrets are
/// masked.
[[nodiscard]] std::vector<Difference> entry_differences(const engine::Plan& plan);

/// "1 column added, 2 partitions dropped". Empty if all are zero.
[[nodiscard]] std::string counts_text(const engine::Counts& counts);

}  // namespace metasync::report
