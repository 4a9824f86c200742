#pragma once

#include <optional>
#include <span>
#include <string>

#include "hudi/history.h"
#include "metasync/lake/snapshot.h"

namespace metasync::lake {

/// The one rule that says which partitions exist (see Snapshot).
class Liveness {
 public:
  explicit Liveness(History& history) : history_(&history) {}

  /// `entries` is the listing of the partition's folder. For `unseen`, see Snapshot::is_live.
  [[nodiscard]] bool is_live(const std::string& partition, std::span<const FileStatus> entries,
                             std::span<const Instant> unseen);

  /// Whether the files' names alone show that it is live.
  [[nodiscard]] bool is_live_by_names(const std::string& partition,
                                      std::span<const FileStatus> entries,
                                      std::span<const Instant> unseen);

  [[nodiscard]] NotLiveReason why_not_live(const std::string& partition,
                                           std::span<const Instant> unseen);

  [[nodiscard]] const std::string& oldest_uncommitted_file() const {
    return oldest_uncommitted_file_;
  }

 private:
  [[nodiscard]] bool is_live_by_write_stats(const std::string& partition,
                                            std::span<const FileStatus> entries);
  /// Whether a file's name leaves open that it is committed. Notes a stray on the way.
  [[nodiscard]] bool is_in_doubt(const FileStatus& entry);
  /// Whether other tools write this table's files, and some of those commits are archived.
  [[nodiscard]] bool has_archived_foreign_files();

  History* history_;
  std::string oldest_uncommitted_file_;
  std::optional<bool> has_archived_foreign_files_;
};

}  // namespace metasync::lake
