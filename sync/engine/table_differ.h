#pragma once

#include <optional>
#include <string>

#include "engine/entries.h"
#include "engine/planning/planner.h"
#include "metasync/engine/sync.h"

namespace metasync::engine {

/// Reads what the planner needs for one entry, from one snapshot of the lake and from the catalog,
/// and no more. Read the entry before the snapshot is taken, so that its state is no newer than
/// that.
class TableDiffer {
 public:
  TableDiffer(const source::Source& table, source::Snapshot& snapshot,
              catalog::MetaSyncOperations& catalog, const TableSettings& settings,
              const Environment& environment)
      : table_(table),
        snapshot_(snapshot),
        catalog_(catalog),
        settings_(settings),
        environment_(environment),
        location_(catalog_location(settings)) {}

  /// If `observed.full_because` is set, everything is compared. It sets the outcome's `comparison`
  /// and `waits_until`.
  [[nodiscard]] Decision read_and_plan(const source::View& view, Observed observed,
                                       Outcome& outcome) &&;

 private:
  [[nodiscard]] source::Changes changes_for(const Observed& observed);
  /// "" if the changes are enough.
  [[nodiscard]] std::string reason_for_full(const Observed& observed);
  /// Fills in `edited_paths_`. Returns why everything must be compared instead, or "".
  [[nodiscard]] std::string find_edited(const Observed& observed);
  [[nodiscard]] std::optional<Outcome::Time> ddl_deadline(const Observed& observed);
  [[nodiscard]] Decision decide_from(Desired desired, Observed observed);
  /// Fills in `observed.partitions`.
  [[nodiscard]] LakeContent read_content(Observed& observed);
  source::Paths read_everything(Observed& observed, LakeContent& content);
  [[nodiscard]] source::Paths read_candidates(const source::Partitioning& partitioning,
                                              Observed& observed, LakeContent& content);
  void read_for_schema_change(LakeContent& content, Observed& observed);

  const source::Source& table_;
  source::Snapshot& snapshot_;
  catalog::MetaSyncOperations& catalog_;
  const TableSettings& settings_;
  const Environment& environment_;
  Location location_;
  source::Changes changes_;
  source::Touched touched_;
  source::Paths edited_paths_;
};

}  // namespace metasync::engine
