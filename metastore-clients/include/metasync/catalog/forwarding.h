#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/operations.h"

namespace metasync::catalog {

/// Passes every primitive on to another catalog by way of `around`, which can time or watch it.
/// `capabilities`, `describe` and `transact` are passed on directly.
class Forwarding : public MetaSyncOperations {
 public:
  struct Primitive {
    std::string_view name;  // Such as "add_partitions".
    bool write = false;
    std::size_t partitions = 0;  // The size of its batch.
  };

  /// `inner` must outlive this.
  explicit Forwarding(MetaSyncOperations& inner) : inner_(&inner) {}

  [[nodiscard]] Capabilities capabilities() const override { return inner_->capabilities(); }
  [[nodiscard]] Description describe() override { return inner_->describe(); }
  void transact(const TableName& name, const std::function<void()>& work) override {
    inner_->transact(name, work);
  }

  [[nodiscard]] std::vector<std::string> list_databases() override {
    return read({.name = "list_databases"}, [&] { return inner_->list_databases(); });
  }
  [[nodiscard]] std::vector<std::string> list_tables(const std::string& database) override {
    return read({.name = "list_tables"}, [&] { return inner_->list_tables(database); });
  }

  [[nodiscard]] bool database_exists(const std::string& database) override {
    return read({.name = "database_exists"}, [&] { return inner_->database_exists(database); });
  }
  void create_database(const std::string& database) override {
    around({.name = "create_database", .write = true}, [&] { inner_->create_database(database); });
  }

  [[nodiscard]] std::optional<Table> get_table(const TableName& name) override {
    return read({.name = "get_table"}, [&] { return inner_->get_table(name); });
  }
  void create_table(const Table& table) override {
    around({.name = "create_table", .write = true}, [&] { inner_->create_table(table); });
  }
  void alter_table(const Table& before, const Table& after, const AlterOptions& options) override {
    around({.name = "alter_table", .write = true},
           [&] { inner_->alter_table(before, after, options); });
  }
  void drop_table(const TableName& name) override {
    around({.name = "drop_table", .write = true}, [&] { inner_->drop_table(name); });
  }

  [[nodiscard]] std::vector<PartitionValues> list_partitions(const Table& table) override {
    return read({.name = "list_partitions"}, [&] { return inner_->list_partitions(table); });
  }
  [[nodiscard]] std::vector<Partition> get_partitions(
      const Table& table, std::span<const PartitionValues> values) override {
    return read({.name = "get_partitions", .partitions = values.size()},
                [&] { return inner_->get_partitions(table, values); });
  }
  void add_partitions(const Table& table, std::span<const Partition> partitions) override {
    around({.name = "add_partitions", .write = true, .partitions = partitions.size()},
           [&] { inner_->add_partitions(table, partitions); });
  }
  void update_partitions(const Table& table, std::span<const Partition> partitions) override {
    around({.name = "update_partitions", .write = true, .partitions = partitions.size()},
           [&] { inner_->update_partitions(table, partitions); });
  }
  void touch_partitions(const Table& table, std::span<const Partition> partitions) override {
    around({.name = "touch_partitions", .write = true, .partitions = partitions.size()},
           [&] { inner_->touch_partitions(table, partitions); });
  }
  void remove_partitions(const Table& table, std::span<const Partition> partitions) override {
    around({.name = "remove_partitions", .write = true, .partitions = partitions.size()},
           [&] { inner_->remove_partitions(table, partitions); });
  }

  [[nodiscard]] std::vector<TableLocation> list_locations(const std::string& database) override {
    return read({.name = "list_locations"}, [&] { return inner_->list_locations(database); });
  }
  [[nodiscard]] TypeCheck type_check(const Table& table) override {
    return read({.name = "type_check"}, [&] { return inner_->type_check(table); });
  }
  [[nodiscard]] Properties get_database_parameters(const std::string& database) override {
    return read({.name = "get_database_parameters"},
                [&] { return inner_->get_database_parameters(database); });
  }
  void set_database_parameter(const std::string& database, const std::string& key,
                              const std::string& value) override {
    around({.name = "set_database_parameter", .write = true},
           [&] { inner_->set_database_parameter(database, key, value); });
  }
  [[nodiscard]] std::vector<Grant> get_grants(const Table& table) override {
    return read({.name = "get_grants"}, [&] { return inner_->get_grants(table); });
  }
  void add_grants(const Table& table, std::span<const Grant> grants) override {
    around({.name = "add_grants", .write = true}, [&] { inner_->add_grants(table, grants); });
  }
  [[nodiscard]] bool allows_hyphens() override {
    return read({.name = "allows_hyphens"}, [&] { return inner_->allows_hyphens(); });
  }
  [[nodiscard]] std::int64_t last_notification_id() override {
    return read({.name = "last_notification_id"}, [&] { return inner_->last_notification_id(); });
  }
  [[nodiscard]] std::vector<Notification> get_notifications(std::int64_t after, int most) override {
    return read({.name = "get_notifications"},
                [&] { return inner_->get_notifications(after, most); });
  }

 protected:
  /// Must call `make` once, or throw.
  virtual void around(const Primitive& primitive, const std::function<void()>& make) = 0;

 private:
  template <typename Call>
  std::invoke_result_t<Call> read(const Primitive& primitive, const Call& call) {
    std::invoke_result_t<Call> result{};
    around(primitive, [&] { result = call(); });
    return result;
  }

  MetaSyncOperations* inner_;
};

}  // namespace metasync::catalog
