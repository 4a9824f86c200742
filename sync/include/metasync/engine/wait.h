#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metasync/engine/sync.h"

namespace metasync::engine {

/// Tells whether a table's commit has reached the catalog. It writes nothing, and does not sleep.
class CommitWait {
 public:
  /// With no `commit`, it is for all that the table has at the first check that can read it.
  /// Throws ConfigError if `commit` is not digits, and `check` does if the table's format has no
  /// such commit.
  explicit CommitWait(const std::optional<std::string>& commit);

  /// Why the commit is not in the catalog yet, or "" once it is. Throws Error.
  [[nodiscard]] std::string check(TableSettings settings, catalog::MetaSyncOperations& catalog,
                                  const Environment& environment = {});

  /// The newest of those that it waits for.
  [[nodiscard]] std::optional<std::string> commit() const;
  /// As the last check found them.
  [[nodiscard]] const std::vector<catalog::TableName>& entries() const { return entries_; }

 private:
  /// The same as `check`, from the lake alone.
  std::string check_lake(const source::Source& table);

  std::string given_;
  std::optional<std::vector<std::string>> commits_;
  bool is_complete_ = false;  // They have all been seen on the timeline.
  std::vector<catalog::TableName> entries_;
};

}  // namespace metasync::engine
