#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hudi/folders.h"
#include "hudi/log_block.h"

namespace metasync::lake {

/// Merges the records of one file slice of the metadata table's partition `files`. It holds those
/// of the logs, and passes through those of the base file. Throws Malformed.
class FileRecords {
 public:
  explicit FileRecords(std::function<bool(std::string_view time)> is_committed)
      : is_committed_(std::move(is_committed)) {}

  /// The logs come in their order. The bytes must outlive this object.
  void add_log(std::string_view bytes);

  [[nodiscard]] bool has_block_of(std::string_view time) const;

  /// Visits each partition that has files.
  void merge(std::optional<std::string_view> base_file, const FolderVisitor& visit) const;

 private:
  std::function<bool(std::string_view)> is_committed_;
  std::vector<LogBlock> blocks_;
};

}  // namespace metasync::lake
