#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "metasync/catalog/model.h"

namespace metasync::engine {

struct ColumnChange {
  enum class Kind : std::uint8_t { added, removed, retyped, commented };

  Kind kind = Kind::added;
  std::string name;
  std::string before;  // The type or, for `commented`, the comment.
  std::string after;

  bool operator==(const ColumnChange&) const = default;
};

enum class EntryChange : std::uint8_t { none, create, alter, recreate };

/// What happens to a table's partitions. Each list is sorted by values.
struct PartitionChanges {
  std::vector<catalog::Partition> add;
  std::vector<catalog::Partition> move;     // With their new paths.
  std::vector<catalog::Partition> refresh;  // In place, but with stale columns or formats.
  std::vector<catalog::Partition> drop;
  std::vector<catalog::Partition> touch;  // See Policy::touch_partitions.
  /// Drops that no instant explains and that wait for --allow-mass-drop. They fail the run.
  std::vector<catalog::Partition> withheld;
  /// The paths that those to move have now, unless they only follow their table.
  std::map<catalog::PartitionValues, std::string> moved_from;

  bool operator==(const PartitionChanges&) const = default;

  /// Whether queries would notice no change.
  [[nodiscard]] bool only_touches() const {
    return add.empty() && move.empty() && refresh.empty() && drop.empty();
  }
  /// Whether there is nothing to write.
  [[nodiscard]] bool empty() const { return only_touches() && touch.empty(); }
};

/// What turns one catalog table into what the lake says. Plain data.
struct Plan {
  catalog::TableName name;
  /// Why everything was compared. Empty if only what changed since the last sync was.
  std::string full_because;

  bool create_database = false;
  EntryChange entry = EntryChange::none;
  std::optional<catalog::Table> before;  // The entry as it was read.
  catalog::Table after;                  // The entry as it will be, but for `final_parameters`.
  std::vector<ColumnChange> columns;     // Partition keys too. A new table's are all `added`.
  bool cascade = false;                  // Existing partitions get the new columns and formats.
  PartitionChanges partitions;

  /// Parameters that are written last: Hudi's watermarks and the replication time, where they
  /// change. An empty value removes the parameter.
  catalog::Properties final_parameters;
  /// Whether the sync state is written, which goes last too.
  bool saves_state = false;

  /// Each names its cause and remedy, and fails the run. What it names is left out of the plan.
  std::vector<std::string> refusals;
  /// A refusal concerns the whole entry, so nothing of the plan is applied.
  bool is_blocked = false;
  std::vector<std::string> warnings;

  [[nodiscard]] bool writes() const {
    return entry != EntryChange::none || !partitions.empty() || !final_parameters.empty() ||
           saves_state;
  }
};

}  // namespace metasync::engine
