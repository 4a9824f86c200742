#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metasync/engine/sync.h"

namespace metasync::report {

/// A change to an entry that is not to its columns or partitions.
struct EntryDifference {
  std::string part;  // "location", "format", "serde" or "property".
  std::string name;
  std::optional<std::string> before;  // Nullopt if it is added.
  std::optional<std::string> after;   // Nullopt if it is removed.

  bool operator==(const EntryDifference&) const = default;
};

/// What the plan changes in the entry, the watermarks last. Our own sync state is left out, Spark's
/// schema is one summary, and secrets are masked.
[[nodiscard]] std::vector<EntryDifference> entry_differences(const engine::Plan& plan);

/// "1 column added, 2 partitions dropped". Empty if all are zero.
[[nodiscard]] std::string counts_text(const engine::Counts& counts);

}  // namespace metasync::report
