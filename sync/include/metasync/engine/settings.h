#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "metasync/source/settings.h"

namespace metasync::engine {

using source::MappingSettings;
using source::Strategy;

/// When a run makes the periodic full comparison.
enum class Comparison : std::uint8_t { when_due, never, now };

/// What a run may do.
struct Policy {
  bool full = false;         // Compare everything, whatever the sync state says.
  bool conditional = false;  // Write nothing for a commit that changes no column or partition.
  bool create = true;        // Otherwise only entries that exist are synced.
  bool create_database = true;
  bool touch_partitions = false;  // Renew the time stamps of those that new commits wrote to.
  bool use_index = true;          // See Snapshot::indexed_partitions.
  bool allow_move = false;
  bool allow_mass_drop = false;
  bool recreate_on_error = false;
  bool force_recreate = false;

  /// The most time between two full comparisons. Zero: none is ever due.
  std::chrono::milliseconds verify_interval = std::chrono::hours(24);
  Comparison comparison = Comparison::when_due;
  bool repair = true;  // Mend the drift that the periodic comparison finds, or only report it.
  /// How long a writer is given to make its own change to the catalog first, after its DDL and
  /// while its own sync is on. See Outcome::waits_until.
  std::chrono::milliseconds ddl_grace{0};
};

class EntryIndex;

/// How a table's entries are found. Those that already point at it are its entries, unless
/// TableSettings::table names others.
struct EntrySearch {
  /// If not empty, the table was found by these entries, sorted, and no others are looked for.
  std::vector<catalog::TableName> entries;
  bool database_is_template = false;  // So it is only a default, and does not confine the search.
  bool table_is_template = false;
  /// The table was found under a root. Its entries are searched for even if its default name has
  /// one, and one that was dropped stays away until the table's next commit.
  bool discovered = false;
  /// Shared by the tables of one catalog, so that one search serves them all. May be null.
  std::shared_ptr<EntryIndex> index;
  /// A search that began before this is too old to serve.
  std::chrono::system_clock::time_point not_before;
  /// If set, called before the catalog is listed, and its result is held until that ends. What it
  /// throws that is no Error ends the run, and reaches the caller.
  std::function<std::shared_ptr<void>()> before_listing;
  /// The entries that this process last synced the table to, and its last commit's key then.
  /// While they all stand, nothing is searched.
  std::vector<catalog::TableName> known;
  std::optional<std::string> known_commit;
  /// If a known entry is gone: when this process first found it so. The writer's grace starts then.
  std::chrono::system_clock::time_point missing_since;
};

/// Partitions that someone else has changed in the catalog. A run compares them with the lake,
/// beside those that new commits touched.
struct EditedPartitions {
  std::set<catalog::PartitionValues> added;
  std::set<catalog::PartitionValues> altered_or_dropped;

  [[nodiscard]] std::size_t size() const { return added.size() + altered_or_dropped.size(); }
};

/// The folder that we read as `read` is `registered` to the catalog and its readers.
struct LocationAlias {
  std::string read;
  std::string registered;
};

/// Everything about the sync of one table.
struct TableSettings {
  std::string base_path;
  source::TableFormats formats = source::all_formats();
  std::string database;  // Empty: the table's own, else "default".
  std::string table;     // Empty: the table's own.
  std::string owner;     // Of a new entry.
  Strategy strategy = Strategy::all;
  bool skip_ro_suffix = false;
  std::optional<bool> snapshot_with_table_name;  // Nullopt: true.
  std::string replicated_timestamp;              // Empty: leave it.
  EntrySearch search;
  MappingSettings mapping;
  Policy policy;
  std::optional<std::size_t> batch_size;  // Nullopt: the back end's own.
  /// How long a run's lease lasts. Half of it must outlast the slowest catalog call.
  std::chrono::seconds lease = std::chrono::minutes(5);
  std::vector<LocationAlias> location_map;
  std::shared_ptr<const EditedPartitions> edited;  // May be null.
};

}  // namespace metasync::engine
