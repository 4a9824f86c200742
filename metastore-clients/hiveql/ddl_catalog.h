#pragma once

#include <span>
#include <string>
#include <string_view>

#include "hiveql/statement.h"
#include "metasync/catalog/operations.h"

namespace metasync::catalog::hiveql {

/// Turns every write into HiveQL. A subclass supplies the reads, and runs or records the
/// statements. All the statements of a call are built, and so checked, before the first is run.
class DdlCatalog : public MetaSyncOperations {
 public:
  [[nodiscard]] Capabilities capabilities() const final;

  void create_database(const std::string& database) override;
  void create_table(const Table& table) override;
  void alter_table(const Table& before, const Table& after, const AlterOptions& options) override;
  void drop_table(const TableName& name) override;
  void add_partitions(const Table& table, std::span<const Partition> partitions) override;
  void update_partitions(const Table& table, std::span<const Partition> partitions) final;
  void remove_partitions(const Table& table, std::span<const Partition> partitions) final;

 protected:
  /// `task` is for messages: "alter the table t".
  virtual void run(std::string_view task, const Statement& statement) = 0;

 private:
  void run_all(std::string_view task, const Statements& statements,
               const std::function<void(const Statement&)>& before_each = {});
};

}  // namespace metasync::catalog::hiveql
