#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/operations.h"

namespace metasync::test {

/// Passes every primitive on to another catalog, and notes it. `capabilities`, `describe` and
/// `transact` are passed on unnoted.
class WatchedCatalog : public catalog::MetaSyncOperations {
 public:
  struct Call {
    std::string_view name;  // The primitive's, such as "add_partitions".
    std::size_t index = 0;  // Its place in `calls()`.
    bool write = false;
    std::size_t partitions = 0;  // The size of its batch.
  };
  using Hook = std::function<void(const Call&)>;

  /// `inner` must outlive this.
  explicit WatchedCatalog(catalog::MetaSyncOperations& inner) : inner_(&inner) {}

  /// Runs before each call. If it throws, the call is noted but not made.
  void before_each(Hook hook) { before_ = std::move(hook); }
  /// Runs after each call that succeeded. If it throws, that is a lost reply.
  void after_each(Hook hook) { after_ = std::move(hook); }

  /// The names of the calls so far, in order.
  [[nodiscard]] const std::vector<std::string>& calls() const { return calls_; }
  [[nodiscard]] std::size_t writes() const { return writes_; }
  /// Forgets the calls so far. The hooks stay.
  void clear();

  [[nodiscard]] catalog::Capabilities capabilities() const override {
    return inner_->capabilities();
  }
  [[nodiscard]] catalog::Description describe() override { return inner_->describe(); }
  [[nodiscard]] bool database_exists(const std::string& database) override;
  void create_database(const std::string& database) override;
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
  void remove_partitions(const catalog::Table& table,
                         std::span<const catalog::Partition> partitions) override;
  void transact(const catalog::TableName& name, const std::function<void()>& work) override;

 private:
  void watch(Call call, const std::function<void()>& make);

  catalog::MetaSyncOperations* inner_;
  Hook before_;
  Hook after_;
  std::vector<std::string> calls_;
  std::size_t writes_ = 0;
};

}  // namespace metasync::test
