#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "metasync/engine/sync.h"

namespace metasync::engine {

/// How far one catalog table is behind its lake's table.
struct Lag {
  catalog::TableName name;
  bool exists = false;  // In the catalog.
  std::optional<std::string> last_commit;
  std::optional<std::string> last_synced;
  std::size_t commits_behind = 0;       // Of the active timeline, late finishers included.
  std::chrono::seconds time_behind{0};  // Since the first of those completed.
  std::vector<std::string> unsynced;    // Those commits.
  std::optional<Outcome::Time> behind_since;
  /// Our sync state tells those commits. Otherwise only the watermarks do, which may miss a late
  /// finisher, and say nothing of a table that was restored or replaced.
  bool is_certain = false;
  /// The last sync left a change of columns undone. Its commit then counts as not synced.
  bool lacks_schema = false;
  bool is_being_written = false;  // A run is writing its partitions, or died doing so.
};

/// One per catalog table, from the entries and the timeline's listing alone. Throws Error.
[[nodiscard]] std::vector<Lag> measure_lag(const TableSettings& settings,
                                           catalog::MetaSyncOperations& catalog,
                                           const Environment& environment = {});

}  // namespace metasync::engine
