#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/document.h"
#include "metasync/lake/activity.h"

namespace metasync::lake {

/// Its text is in InstantDetails::names.
struct WrittenFile {
  std::string_view file_id;
  std::string_view name;
};

/// What one instant did to one partition.
struct PartitionEffect {
  std::vector<WrittenFile> written;
  std::vector<std::string> replaced;  // File ids.
  std::vector<std::string> deleted;   // File names; for a rollback, those of voided logs too.
  bool folder_deleted = false;

  [[nodiscard]] bool shrinks() const {
    return !replaced.empty() || !deleted.empty() || folder_deleted;
  }
  /// As deleting or overwriting the partition does: only clustering replaces a part, and it writes.
  [[nodiscard]] bool empties() const {
    return written.empty() && (!replaced.empty() || folder_deleted);
  }
};

/// How much of a file to keep. Write stats are nearly all of a large commit.
enum class Detail : std::uint8_t {
  without_writes,
  partitions,  // Of each partition's written files, only the first.
  all,
};

/// What the file of a completed commit, clean, rollback or restore says.
struct InstantDetails {
  std::string operation;
  std::string schema;           // Avro JSON, or empty.
  std::string internal_schema;  // JSON, where the writer has schema on read.
  bool has_writes = false;
  /// By relative path. A partition to which nothing happened is left out.
  std::unordered_map<std::string, PartitionEffect> partitions;
  /// Packed, since a string for each of a million files would take more room than the commit.
  std::unique_ptr<std::pmr::monotonic_buffer_resource> names =
      std::make_unique<std::pmr::monotonic_buffer_resource>();

  using PathVisitor = std::function<void(const std::string&)>;

  /// From JSON or Avro. An empty file did nothing. Without its writes, `written` is given each
  /// partition that has any. Throws Malformed.
  [[nodiscard]] static InstantDetails parse(std::string bytes, Detail detail,
                                            const PathVisitor& written = {});

  /// Takes in an instant's metadata, as `parse` does.
  void read(Value& metadata, Detail detail, const PathVisitor& written);

  /// Takes in one member of an instant's metadata. Throws Malformed.
  void read_member(std::string_view key, Value& value, Detail detail,
                   const PathVisitor& written = {});
};

/// Fills in what the metadata of a completed instant says that it did. Throws Malformed.
void read_totals(Value& metadata, Activity& activity);

/// The same from an instant's file, in JSON or Avro. An empty file says nothing.
void parse_totals(std::string bytes, Activity& activity);

}  // namespace metasync::lake
