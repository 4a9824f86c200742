#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "metasync/catalog/model.h"
#include "metasync/engine/settings.h"
#include "metasync/lake/delta.h"
#include "metasync/lake/table.h"

namespace metasync::cli {

/// All that the lake says of a table.
struct Inspection {
  struct Hudi {
    lake::TableConfig config;
    std::vector<std::string> partitions;  // Empty for an unpartitioned table.
    std::optional<std::string> last_completion;
    std::vector<lake::Instant> timeline;
    std::vector<lake::UnfinishedWrite> unfinished;
  };
  struct Delta {
    lake::delta::Protocol protocol;
    std::vector<lake::delta::Commit> commits;  // The latest.
  };

  catalog::TableName name;
  std::string base_path;
  std::vector<catalog::Column> columns;  // Names in their own case; timestamps as `timestamp`.
  std::vector<std::string> partition_fields;
  std::optional<std::string> last_commit;
  std::variant<Hudi, Delta> details;
};

/// Throws Error.
[[nodiscard]] Inspection inspect(const engine::TableSettings& settings);

/// Unless `verbose`, long lists are cut short.
[[nodiscard]] std::string inspection_text(const Inspection& inspection, bool verbose);

}  // namespace metasync::cli
