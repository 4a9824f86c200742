#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "metasync/lake/schema.h"
#include "metasync/lake/storage.h"
#include "metasync/lake/table_config.h"
#include "metasync/lake/timeline.h"
#include "metasync/location.h"

namespace metasync::lake {

/// A data file that an unfinished write has announced.
struct Marker {
  std::string file;  // Relative to the base path.
  std::string type;  // CREATE, MERGE or APPEND.

  auto operator<=>(const Marker&) const = default;
};

struct UnfinishedWrite {
  Instant instant;
  std::vector<Marker> markers;
};

/// The columns that Hudi puts before a table's own.
[[nodiscard]] const Schema& meta_fields();

/// A Hudi table: where it is and how it is set up. A Snapshot tells what it holds.
/// Every failure is a LakeError. Safe to share between threads.
class Table {
 public:
  /// Reads hoodie.properties. `storage` is rooted at `location`.
  Table(Location location, std::shared_ptr<const Storage> storage);
  explicit Table(const Location& location) : Table(location, open_storage(location)) {}
  /// The same, but nullopt if there is no hoodie.properties.
  [[nodiscard]] static std::optional<Table> find(Location location,
                                                 std::shared_ptr<const Storage> storage);

  [[nodiscard]] const Location& location() const { return location_; }
  [[nodiscard]] const Storage& storage() const { return *storage_; }
  [[nodiscard]] const TableConfig& config() const { return config_; }
  /// Of the text that `config` was read from.
  [[nodiscard]] std::uint64_t config_digest() const { return config_digest_; }
  /// Reads hoodie.properties again.
  [[nodiscard]] bool has_same_config() const;
  /// Storage::change_stamp of hoodie.properties and the timeline's folder together.
  [[nodiscard]] std::optional<std::uint64_t> change_stamp() const;

  /// The full name of a path inside the table, for messages.
  [[nodiscard]] std::string describe(std::string_view path) const;

  /// Lists the active timeline now, with the files' sizes, and asks the storage nothing else.
  /// So it is also empty if the table has vanished, which a Snapshot refuses.
  [[nodiscard]] Timeline read_timeline() const;
  /// When the instant completed or, until then, when it reached its state.
  [[nodiscard]] FileTime time_of(const Instant& instant) const;
  /// The markers of the write requested at `time`, sorted.
  [[nodiscard]] std::vector<Marker> read_markers(std::string_view time) const;
  /// The timeline's writes that are not complete, with their markers.
  [[nodiscard]] std::vector<UnfinishedWrite> read_unfinished(const Timeline& timeline) const;

  /// Hudi's getStorageSchema: the current columns, after the meta fields if asked.
  [[nodiscard]] Schema get_storage_schema(bool with_meta_fields) const;
  /// Hudi's getStorageFieldSchemas: the table's own columns, with their comments.
  [[nodiscard]] Schema get_storage_field_schemas() const { return get_storage_schema(false); }

 private:
  struct Unread {};
  Table(Unread /*tag*/, Location location, std::shared_ptr<const Storage> storage)
      : location_(std::move(location)), storage_(std::move(storage)) {}
  /// False if there is no hoodie.properties.
  bool read_config();

  Location location_;
  std::shared_ptr<const Storage> storage_;
  TableConfig config_;
  std::uint64_t config_digest_ = 0;
};

}  // namespace metasync::lake
