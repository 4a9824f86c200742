#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "metasync/engine/sync.h"
#include "support/simulator/history.h"
#include "support/simulator/journal.h"

/// Plays seeded histories of a Hudi table, with syncs at random points. After each sync the catalog
/// must equal the simulator's own record of the truth and a sync from nothing, and a second run
/// must write nothing. Or the run must refuse for a reason that holds, and reach the truth with its
/// flag.
namespace metasync::simulator {

struct Setup {
  /// Called once a history. Histories may share a catalog: each has its own table names.
  std::function<std::shared_ptr<catalog::MetaSyncOperations>()> catalog;
  /// Where the lakes go, for a catalog that looks at them. Empty: in memory.
  std::filesystem::path lake_root;
  std::function<decltype(engine::sync_table)> sync = engine::sync_table;
  /// The kinds of step to use. Empty: all.
  std::vector<Kind> kinds;
  std::string owner = "simulator";
};

struct Result {
  Tally tally;
  /// Empty if all passed. Else the first failing seed, its shrunken history and what went wrong.
  std::string failure;
  std::size_t failure_steps = 0;
};

/// Plays the histories of `count` seeds from `first_seed` on, up to the first that fails.
[[nodiscard]] Result simulate(const Setup& setup, std::uint64_t first_seed, std::size_t count);

}  // namespace metasync::simulator
