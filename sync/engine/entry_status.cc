#include "metasync/engine/entry_status.h"

#include "engine/sync_state.h"
#include "metasync/source/formats.h"

namespace metasync::engine {

bool is_lake_entry(const catalog::Table& entry, const source::Source* table) {
  return !entry.type.ends_with("VIEW") &&
         (table == nullptr || table->objection_to(entry).empty()) &&
         (entry.parameters.contains(kStateKey) ||
          entry.parameters.contains(catalog::kLastCommitKey) ||
          (table == nullptr ? source::is_known_entry(entry) : table->recognizes(entry)));
}

LastSync last_sync_of(const catalog::Table& entry) {
  const SyncState state = SyncState::of(entry);
  if (state.serial == 0 && !state.checkpoint) {
    return entry.parameters.contains(catalog::kLastCommitKey) ? LastSync::by_other_tool
                                                              : LastSync::never;
  }
  if (!state.checkpoint || !state.leases.empty()) {
    return LastSync::unfinished;
  }
  return state.checkpoint->watermark_digest == watermark_digest(entry) ? LastSync::finished
                                                                       : LastSync::by_other_tool;
}

}  // namespace metasync::engine
