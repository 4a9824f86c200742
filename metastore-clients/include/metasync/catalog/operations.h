#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "metasync/catalog/model.h"

namespace metasync::catalog {

/// The longest text that a catalog stores, in UTF-16 units. The defaults are the metastore's.
struct Limits {
  std::size_t name = 128;  // Of a database, table or partition key.
  std::size_t column_name = 767;
  std::size_t comment = 256;
  std::size_t partition_value = 256;
  std::size_t partition_name = 767;
  std::size_t location = 4000;
  std::size_t parameter_key = 256;
};

inline constexpr std::size_t kDefaultBatchSize = 1000;

/// What a back end can do. The engine works around the rest, or refuses it by name.
struct Capabilities {
  /// `transact` is atomic and keeps other syncs of the table out.
  bool transactions = false;
  /// `alter_table` honours AlterOptions::cascade. Otherwise partitions are updated in batches.
  bool cascades = false;
  /// `alter_table` can change a table's name.
  bool renames = true;
  /// `alter_table` is one write. Otherwise a killed call may leave some of the change, but the
  /// columns go first, and the sync state and the watermarks last.
  bool atomic_alters = true;
  /// It holds partitions. Otherwise it leaves out the five primitives about them.
  bool partitions = true;
  /// A merge-on-read table gets an entry for each view. Otherwise it gets one, by its plain name.
  bool views = true;
  bool publisher = false;  // See Publisher.
  /// The partitions that a sync puts in one call, unless it is told another number.
  std::size_t batch_size = kDefaultBatchSize;
  Limits limits;
  /// The back end's other rules, if any, so that a plan foresees them. Each does no I/O, and throws
  /// the CatalogRefusal that the write would. `before` is null for a new entry.
  void (*check_entry)(const Table* before, const Table& after) = nullptr;
  void (*check_new_partitions)(const Table& table, std::span<const Partition> added) = nullptr;
  void (*check_drop)(const Table& table, std::string_view what) = nullptr;  // "its partitions".
};

/// What `doctor` tells of a catalog. It holds no secret.
struct Description {
  std::string server;                 // What answered, where, and its version if it tells.
  std::vector<std::string> cautions;  // What a user of this back end should know.
};

struct AlterOptions {
  /// Give every partition the new columns and formats, keeping its location and parameters.
  bool cascade = false;
  /// If not empty, and the catalog has conditional writes: throw CatalogConflict unless this
  /// parameter still has the value that it has in `before`.
  std::string unless_changed;
  /// `before` was read just now, so a back end that can only look before it writes need not.
  bool just_read = false;
};

/// How a catalog judges a change of a table's columns. See incompatible_by_position.
enum class TypeCheck : std::uint8_t {
  none,
  by_position,            // As Hive 2 does.
  by_position_of_scalars  // As Hive 3 and 4 do, which let the inside of a nested type change.
};

/// A privilege on a table or, if `column` is not empty, on one of its columns.
struct Grant {
  std::string principal;
  std::string principal_type;  // USER, ROLE or GROUP.
  std::string privilege;
  std::string column;
  std::string grantor;
  std::string grantor_type;
  bool grant_option = false;

  auto operator<=>(const Grant&) const = default;
};

struct TableLocation {
  TableName name;
  std::string location;  // See folder_of.
};

/// What an event in a metastore's notification log says of one entry.
struct Notification {
  enum class Kind : std::uint8_t {
    other,  // No change that a sync cares about.
    table,  // The entry was created, altered or dropped.
    add_partitions,
    alter_partitions,
    drop_partitions
  };

  std::int64_t id = 0;
  Kind kind = Kind::other;
  TableName name;
  /// For the kinds about partitions. Empty if the event's message can't be read.
  std::vector<PartitionValues> partitions;
};

/// A range of one partition key's values, both ends included. Integer keys compare as numbers.
struct KeyRange {
  std::string key;
  std::string least;
  std::string greatest;
};

/// A catalog. A back end implements the virtual primitives and never decides what to change;
/// Hudi's operations are written once, above them.
///
/// Every failure is a CatalogError (see metasync/errors.h for its kinds). A read may be retried;
/// a write is never resent. A call about a table that has gone throws CatalogConflict.
/// No call deletes data. An object serves one thread at a time.
class MetaSyncOperations {
 public:
  virtual ~MetaSyncOperations() = default;

  // The primitives.

  [[nodiscard]] virtual Capabilities capabilities() const = 0;

  [[nodiscard]] virtual bool database_exists(const std::string& database) = 0;
  /// Does nothing if it exists.
  virtual void create_database(const std::string& database) = 0;

  /// Nullopt if the table, or its database, does not exist.
  [[nodiscard]] virtual std::optional<Table> get_table(const TableName& name) = 0;
  /// Throws CatalogConflict if the name is taken.
  virtual void create_table(const Table& table) = 0;
  /// Makes the entry that `get_table` gave as `before` into `after`, keeping all that Table does
  /// not model. Throws CatalogRefusal if the catalog objects to the change.
  virtual void alter_table(const Table& before, const Table& after,
                           const AlterOptions& options) = 0;
  /// Removes the entry and its partitions. Does nothing if it does not exist.
  virtual void drop_table(const TableName& name) = 0;

  // By default, the five calls about partitions throw CatalogRefusal.

  /// The values of every partition, in any order.
  [[nodiscard]] virtual std::vector<PartitionValues> list_partitions(const Table& table);
  /// Those of these partitions that exist, in any order. This and the three calls below take one
  /// batch of distinct partitions, and `table` as `get_table` gave it.
  [[nodiscard]] virtual std::vector<Partition> get_partitions(
      const Table& table, std::span<const PartitionValues> values);
  /// Adds them with the table's columns, formats and SerDe. One that exists is left as it is.
  virtual void add_partitions(const Table& table, std::span<const Partition> partitions);
  /// Gives each its `path` and the table's columns and formats, and the table's value of each
  /// SerDe parameter, keeping all else. One that does not exist is passed over.
  virtual void update_partitions(const Table& table, std::span<const Partition> partitions);
  /// One that does not exist is passed over.
  virtual void remove_partitions(const Table& table, std::span<const Partition> partitions);

  /// Gives each the present time as kDdlTimeKey, and keeps all else. One that does not exist is
  /// passed over. By default it throws CatalogRefusal.
  virtual void touch_partitions(const Table& table, std::span<const Partition> partitions);

  /// Runs `work`, which makes calls about this table. With Capabilities::transactions, they all
  /// take effect or, if it throws, none does.
  virtual void transact(const TableName& name, const std::function<void()>& work);

  /// For exports, in any order; a database that does not exist has no tables. By default these two
  /// throw CatalogRefusal.
  [[nodiscard]] virtual std::vector<std::string> list_databases();
  [[nodiscard]] virtual std::vector<std::string> list_tables(const std::string& database);

  /// Where each table of a database is. By default it reads the tables one by one.
  [[nodiscard]] virtual std::vector<TableLocation> list_locations(const std::string& database);

  /// The check that `alter_table` would make of this table's columns. By default there is none.
  [[nodiscard]] virtual TypeCheck type_check(const Table& table);

  /// A database that does not exist has no parameters. By default none has, and setting one throws
  /// CatalogRefusal. An empty value removes the parameter; all else in the database stays.
  [[nodiscard]] virtual Properties get_database_parameters(const std::string& database);
  virtual void set_database_parameter(const std::string& database, const std::string& key,
                                      const std::string& value);

  /// The grants that a drop of the table would lose. By default it has none, and adding any throws
  /// CatalogRefusal. One that exists is passed over.
  [[nodiscard]] virtual std::vector<Grant> get_grants(const Table& table);
  virtual void add_grants(const Table& table, std::span<const Grant> grants);

  /// Whether a new database's or table's name may hold a hyphen. By default it may not.
  [[nodiscard]] virtual bool allows_hyphens();

  /// The id of the newest event in the notification log. 0 if there is none, as by default.
  [[nodiscard]] virtual std::int64_t last_notification_id();
  /// What up to `most` events after that one say, in order. A renaming is told for both names.
  [[nodiscard]] virtual std::vector<Notification> get_notifications(std::int64_t after, int most);

  /// Reaches the catalog and says what it found. By default it looks up the database "default".
  [[nodiscard]] virtual Description describe();

  // Hudi's operations, beside database_exists, create_database, create_table and drop_table.
  // Those that return bool say whether they changed anything, and send no write if not.

  [[nodiscard]] bool table_exists(const TableName& name);
  /// Merges `properties` into the table's parameters.
  bool update_table_properties(const TableName& name, const Properties& properties);
  /// Merges `properties` into the SerDe's parameters.
  bool update_serde_properties(const TableName& name, const Properties& properties);

  /// The type of each column and partition key, by name.
  [[nodiscard]] Properties get_metastore_schema(const TableName& name);
  /// The columns, then the partition keys.
  [[nodiscard]] std::vector<Column> get_metastore_field_schemas(const TableName& name);
  /// Replaces the columns, in the partitions too. A column with no comment keeps its old one.
  bool update_table_schema(const TableName& name, std::vector<Column> columns);
  /// Sets the comments of the columns and partition keys that `comments` names.
  bool update_table_comments(const TableName& name, const Properties& comments);

  // These take any number of partitions, and work in batches.
  void add_partitions_to_table(const TableName& name, std::span<const Partition> partitions);
  void update_partitions_to_table(const TableName& name, std::span<const Partition> partitions);
  void drop_partitions(const TableName& name, std::span<const Partition> partitions);
  /// Sorted by values.
  [[nodiscard]] std::vector<Partition> get_all_partitions(const TableName& name);
  /// Those within every range, sorted by values.
  [[nodiscard]] std::vector<Partition> get_partitions_by_filter(const TableName& name,
                                                                std::span<const KeyRange> filter);

  [[nodiscard]] std::optional<std::string> get_last_commit_time_synced(const TableName& name);
  [[nodiscard]] std::optional<std::string> get_last_commit_completion_time_synced(
      const TableName& name);
  bool update_last_commit_time_synced(const TableName& name, const std::string& commit,
                                      const std::string& completion);

  [[nodiscard]] std::optional<std::string> get_last_replicated_time(const TableName& name);
  bool update_last_replicated_time_stamp(const TableName& name, const std::string& time);
  bool delete_last_replicated_time_stamp(const TableName& name);

  // Building blocks that the engine shares with the operations above.

  /// `get_table`, throwing CatalogConflict if there is none.
  [[nodiscard]] Table require_table(const TableName& name);
  /// The partitions whose columns or formats are not the table's, which a cascade must update.
  [[nodiscard]] std::vector<Partition> get_stale_partitions(const Table& table,
                                                            std::size_t batch_size);
  /// `get_partitions` for any number of values, sorted by values.
  [[nodiscard]] std::vector<Partition> get_partitions_in_batches(
      const Table& table, std::span<const PartitionValues> values, std::size_t batch_size);
};

}  // namespace metasync::catalog
