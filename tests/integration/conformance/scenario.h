#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "metasync/engine/sync.h"
#include "support/lake/table_writer.h"

namespace metasync::test {

/// Ends a run as a signal would: the engine does not catch it.
struct Killed {};

/// A table by city on the local disk, and its entry in a catalog. Both are removed with this
/// object.
class Scenario {
 public:
  Scenario(catalog::MetaSyncOperations& catalog, catalog::TableName name);
  Scenario(const Scenario&) = delete;
  Scenario& operator=(const Scenario&) = delete;
  ~Scenario();

  /// Syncs through `way`, which leads to the catalog. The result is "", the error, or "killed".
  /// Fails the test if a file of the lake changes, other than by `write_lake`.
  std::string sync(catalog::MetaSyncOperations& way);
  std::string sync() { return sync(*catalog_); }

  /// For a change to the lake while a sync is under way.
  void write_lake(const std::function<void()>& change);

  /// Syncs, then expects these cities if the catalog holds partitions, the last commit as the
  /// watermark, no drift, and a further run that writes nothing.
  void expect_healed(const std::vector<std::string>& cities);

  writer::TableWriter& table() { return table_; }
  writer::FileSystem& files() { return lake_; }
  engine::TableSettings settings;

 private:
  [[nodiscard]] std::map<std::string, std::uintmax_t> sizes() const;

  catalog::MetaSyncOperations* catalog_;
  catalog::TableName name_;
  writer::DiskLake lake_;
  writer::TableWriter table_;
  std::map<std::string, std::uintmax_t> files_;
};

}  // namespace metasync::test
