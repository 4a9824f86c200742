#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "metasync/catalog/operations.h"

namespace metasync::test {

struct MemoryOptions {
  catalog::Capabilities capabilities;
  /// Honours AlterOptions::unless_changed, as the Thrift back end does.
  bool conditional_writes = true;
  /// Refuses incompatible column types, as a metastore with default settings does.
  bool checks_types = true;
  /// The check that it then makes, of every table.
  catalog::TypeCheck type_check = catalog::TypeCheck::by_position;
};

/// A catalog that behaves as a Hive 2.3 metastore does. It starts with the database "default".
/// A copy shares nothing with its source.
class MemoryCatalog : public catalog::MetaSyncOperations {
 public:
  struct StoredPartition {
    std::string location;
    std::vector<catalog::Column> columns;
    catalog::Formats formats;
    catalog::Properties serde_parameters;
    catalog::Properties parameters;

    bool operator==(const StoredPartition&) const = default;
  };

  struct Entry {
    catalog::Table table;
    std::map<catalog::PartitionValues, StoredPartition> partitions;
    std::vector<catalog::Grant> grants;
  };

  MemoryCatalog() = default;
  explicit MemoryCatalog(const MemoryOptions& options) : options_(options) {}

  /// What is stored, for a test to look at or to change as another tool would.
  [[nodiscard]] const std::map<catalog::TableName, Entry>& entries() const { return entries_; }
  /// Throws CatalogConflict if there is no such table.
  [[nodiscard]] Entry& entry(const catalog::TableName& name);

  [[nodiscard]] catalog::Capabilities capabilities() const override {
    return options_.capabilities;
  }
  [[nodiscard]] std::vector<std::string> list_databases() override;
  [[nodiscard]] std::vector<std::string> list_tables(const std::string& database) override;
  [[nodiscard]] bool database_exists(const std::string& database) override;
  void create_database(const std::string& database) override;
  [[nodiscard]] catalog::Properties get_database_parameters(const std::string& database) override;
  void set_database_parameter(const std::string& database, const std::string& key,
                              const std::string& value) override;
  [[nodiscard]] catalog::TypeCheck type_check(const catalog::Table& table) override;
  [[nodiscard]] std::vector<catalog::Grant> get_grants(const catalog::Table& table) override;
  void add_grants(const catalog::Table& table, std::span<const catalog::Grant> grants) override;
  [[nodiscard]] std::optional<catalog::Table> get_table(const catalog::TableName& name) override;
  void create_table(const catalog::Table& table) override;
  void alter_table(const catalog::Table& before, const catalog::Table& after,
                   const catalog::AlterOptions& options) override;
  void drop_table(const catalog::TableName& name) override;
  [[nodiscard]] std::vector<catalog::PartitionValues> list_partitions(
      const catalog::Table& table) override;
  [[nodiscard]] std::vector<catalog::Partition> get_partitions(
      const catalog::Table& table, std::span<const catalog::PartitionValues> values) override;
  void add_partitions(const catalog::Table& table,
                      std::span<const catalog::Partition> partitions) override;
  void update_partitions(const catalog::Table& table,
                         std::span<const catalog::Partition> partitions) override;
  void touch_partitions(const catalog::Table& table,
                        std::span<const catalog::Partition> partitions) override;
  void remove_partitions(const catalog::Table& table,
                         std::span<const catalog::Partition> partitions) override;
  void transact(const catalog::TableName& name, const std::function<void()>& work) override;

 private:
  /// `table` as a metastore would keep it. Throws what a metastore would refuse.
  [[nodiscard]] catalog::Table admit(const catalog::Table& table) const;
  void check_change(const catalog::Table& stored, const catalog::Table& wanted);

  MemoryOptions options_;
  std::map<std::string, catalog::Properties> databases_{{"default", {}}};
  std::map<catalog::TableName, Entry> entries_;
};

}  // namespace metasync::test
