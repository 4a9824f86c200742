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
  void set_database_parameter(const std::string& database, const std::string& key,
                              const std::string& value) final;
  [[nodiscard]] TypeCheck type_check(const Table& table) final;
  void add_grants(const Table& table, std::span<const Grant> grants) final;
  void create_table(const Table& table) override;
  void alter_table(const Table& before, const Table& after, const AlterOptions& options) override;
  void drop_table(const TableName& name) override;
  void add_partitions(const Table& table, std::span<const Partition> partitions) override;
  void update_partitions(const Table& table, std::span<const Partition> partitions) final;
  void touch_partitions(const Table& table, std::span<const Partition> partitions) final;
  void remove_partitions(const Table& table, std::span<const Partition> partitions) final;

 protected:
  /// `task` is for messages: "alter the table t".
  virtual void run(std::string_view task, const Statement& statement) = 0;
  /// The check that the metastore makes of a change of columns, unless it is lifted.
  [[nodiscard]] virtual TypeCheck server_check() = 0;
  [[nodiscard]] virtual bool may_be_hive2() { return true; }
  /// Runs `work`, which makes grants, with the rights that those need.
  virtual void run_granting(const std::function<void()>& work) { work(); }

 private:
  /// Throws OutcomeUnknown if any statement but the first fails.
  void run_all(std::string_view task, const Statements& statements,
               const std::function<void(const Statement&)>& before_each = {});
  /// As `run_all`, but a refusal stays one: a refused batch may be partly written.
  void run_batch(std::string_view task, const Statements& statements);
};

}  // namespace metasync::catalog::hiveql
