#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metasync/catalog/model.h"
#include "metasync/lake/table.h"

namespace metasync::cli {

/// All that the lake says of a table.
struct Inspection {
  std::string base_path;
  lake::TableConfig config;
  std::vector<catalog::Column> columns;  // Names in their own case; timestamps as `timestamp`.
  std::vector<std::string> partitions;   // Empty for an unpartitioned table.
  std::optional<std::string> last_commit;
  std::optional<std::string> last_completion;
  std::vector<lake::Instant> timeline;
  std::vector<lake::UnfinishedWrite> unfinished;
};

/// Throws Error.
[[nodiscard]] Inspection inspect(const std::string& base_path);

/// Unless `verbose`, long lists are cut short.
[[nodiscard]] std::string inspection_text(const Inspection& inspection, bool verbose);

[[nodiscard]] std::vector<std::string> partition_field_names(const lake::TableConfig& config);

}  // namespace metasync::cli
