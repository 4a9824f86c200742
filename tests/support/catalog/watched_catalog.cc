#include "support/catalog/watched_catalog.h"

namespace metasync::test {

using catalog::Partition;
using catalog::PartitionValues;
using catalog::Table;
using catalog::TableName;

void WatchedCatalog::clear() {
  calls_.clear();
  writes_ = 0;
}

void WatchedCatalog::watch(Call call, const std::function<void()>& make) {
  call.index = calls_.size();
  calls_.emplace_back(call.name);
  writes_ += call.write ? 1 : 0;
  // A hook may replace itself, so a copy of it runs.
  if (const Hook hook = before_) {
    hook(call);
  }
  make();
  if (const Hook hook = after_) {
    hook(call);
  }
}

bool WatchedCatalog::database_exists(const std::string& database) {
  bool exists = false;
  watch({.name = "database_exists"}, [&] { exists = inner_->database_exists(database); });
  return exists;
}

void WatchedCatalog::create_database(const std::string& database) {
  watch({.name = "create_database", .write = true}, [&] { inner_->create_database(database); });
}

std::optional<Table> WatchedCatalog::get_table(const TableName& name) {
  std::optional<Table> table;
  watch({.name = "get_table"}, [&] { table = inner_->get_table(name); });
  return table;
}

void WatchedCatalog::create_table(const Table& table) {
  watch({.name = "create_table", .write = true}, [&] { inner_->create_table(table); });
}

void WatchedCatalog::alter_table(const Table& before, const Table& after,
                                 const catalog::AlterOptions& options) {
  watch({.name = "alter_table", .write = true},
        [&] { inner_->alter_table(before, after, options); });
}

void WatchedCatalog::drop_table(const TableName& name) {
  watch({.name = "drop_table", .write = true}, [&] { inner_->drop_table(name); });
}

std::vector<PartitionValues> WatchedCatalog::list_partitions(const Table& table) {
  std::vector<PartitionValues> values;
  watch({.name = "list_partitions"}, [&] { values = inner_->list_partitions(table); });
  return values;
}

std::vector<Partition> WatchedCatalog::get_partitions(const Table& table,
                                                      std::span<const PartitionValues> values) {
  std::vector<Partition> partitions;
  watch({.name = "get_partitions", .partitions = values.size()},
        [&] { partitions = inner_->get_partitions(table, values); });
  return partitions;
}

void WatchedCatalog::add_partitions(const Table& table, std::span<const Partition> partitions) {
  watch({.name = "add_partitions", .write = true, .partitions = partitions.size()},
        [&] { inner_->add_partitions(table, partitions); });
}

void WatchedCatalog::update_partitions(const Table& table, std::span<const Partition> partitions) {
  watch({.name = "update_partitions", .write = true, .partitions = partitions.size()},
        [&] { inner_->update_partitions(table, partitions); });
}

void WatchedCatalog::remove_partitions(const Table& table, std::span<const Partition> partitions) {
  watch({.name = "remove_partitions", .write = true, .partitions = partitions.size()},
        [&] { inner_->remove_partitions(table, partitions); });
}

void WatchedCatalog::transact(const TableName& name, const std::function<void()>& work) {
  inner_->transact(name, work);
}

}  // namespace metasync::test
