#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metasync/engine/sync.h"
#include "metasync/source/snapshot.h"

/// When an entry that does not exist is not made.
namespace metasync::engine {

struct MissingEntryDecision {
  bool is_left_to_owner = false;             // See Policy::create.
  bool is_dropped = false;                   // It stays away until the table's next commit.
  std::optional<Outcome::Time> waits_until;  // A writer may be about to make it.
};

/// With `writes`, it records a drop that it sees, and removes a record that no longer holds.
[[nodiscard]] MissingEntryDecision check_missing_entry(const catalog::TableName& name,
                                                       source::Snapshot& snapshot,
                                                       const TableSettings& settings,
                                                       catalog::MetaSyncOperations& catalog,
                                                       Outcome::Time now, bool writes);

/// Records that a table under a root gets no new entry while `last_commit` is the key of its last.
/// The record is a parameter of each dropped entry's database.
void record_drop(const TableSettings& settings, const std::vector<catalog::TableName>& dropped,
                 const std::optional<std::string>& last_commit,
                 catalog::MetaSyncOperations& catalog);

}  // namespace metasync::engine
