#include "service/own_writes.h"

#include <utility>

#include <boost/scope/scope_exit.hpp>

#include "metasync/catalog/forwarding.h"
#include "metasync/catalog/partitions.h"
#include "metasync/digest.h"

namespace metasync::service {
namespace {

using catalog::Partition;
using catalog::Table;
using catalog::TableName;
using Kind = OwnWrites::Kind;
using Partitions = std::span<const Partition>;

std::uint64_t digest_of(Kind kind, const catalog::PartitionValues& values = {}) {
  Digest digest;
  digest.add(std::to_string(std::to_underlying(kind)));
  for (const std::string& value : catalog::stored_values(values)) {
    digest.add(value);
  }
  return digest.value();
}

class RecordedConnection final : public catalog::Forwarding {
 public:
  RecordedConnection(std::unique_ptr<MetaSyncOperations> connection,
                     std::shared_ptr<OwnWrites> writes)
      : Forwarding(*connection), connection_(std::move(connection)), writes_(std::move(writes)) {}

  void transact(const TableName& name, const std::function<void()>& work) override {
    record(name, Kind::other, {}, [&] { connection_->transact(name, work); });
  }
  void create_table(const Table& table) override {
    record(table.name, Kind::table, {}, [&] { connection_->create_table(table); });
  }
  void alter_table(const Table& before, const Table& after,
                   const catalog::AlterOptions& options) override {
    record(after.name, Kind::table, {}, [&] { connection_->alter_table(before, after, options); });
  }
  void add_partitions(const Table& table, Partitions batch) override {
    record(table.name, Kind::add_partitions, batch,
           [&] { connection_->add_partitions(table, batch); });
  }
  void update_partitions(const Table& table, Partitions batch) override {
    record(table.name, Kind::alter_partitions, batch,
           [&] { connection_->update_partitions(table, batch); });
  }
  void touch_partitions(const Table& table, Partitions batch) override {
    record(table.name, Kind::alter_partitions, batch,
           [&] { connection_->touch_partitions(table, batch); });
  }
  void remove_partitions(const Table& table, Partitions batch) override {
    record(table.name, Kind::drop_partitions, batch,
           [&] { connection_->remove_partitions(table, batch); });
  }

 protected:
  void around(const Primitive& /*primitive*/, const std::function<void()>& make) override {
    make();
  }

 private:
  void record(const TableName& name, Kind kind, Partitions batch,
              const std::function<void()>& write) {
    bool has_failed = true;
    writes_->begin(name, kind, batch);
    const boost::scope::scope_exit end([&] {
      if (has_failed) {
        writes_->withdraw(name, kind, batch);
      }
      writes_->end(name);
    });
    write();
    has_failed = false;
  }

  std::unique_ptr<MetaSyncOperations> connection_;
  std::shared_ptr<OwnWrites> writes_;
};

}  // namespace

void OwnWrites::set_wanted(bool is_wanted) {
  const std::scoped_lock lock(mutex_);
  is_wanted_ = is_wanted;
}

void OwnWrites::begin(const TableName& name, Kind kind, Partitions partitions) {
  const std::scoped_lock lock(mutex_);
  Writes& writes = tables_[name];
  ++writes.under_way;
  if (is_wanted_ && kind == Kind::table) {
    writes.digests.insert(digest_of(kind));
  }
  for (const Partition& partition : is_wanted_ ? partitions : Partitions()) {
    writes.digests.insert(digest_of(kind, partition.values));
  }
}

void OwnWrites::withdraw(const TableName& name, Kind kind, Partitions partitions) {
  const std::scoped_lock lock(mutex_);
  Writes& writes = tables_[name];
  if (kind == Kind::table) {
    writes.digests.extract(digest_of(kind));
  }
  for (const Partition& partition : partitions) {
    writes.digests.extract(digest_of(kind, partition.values));
  }
}

void OwnWrites::end(const TableName& name) {
  const std::scoped_lock lock(mutex_);
  Writes& writes = tables_[name];
  writes.ended = Clock::now();
  if (--writes.under_way == 0 && writes.digests.empty()) {
    tables_.erase(name);
  }
}

bool OwnWrites::subtract(catalog::Notification& notification) {
  const std::scoped_lock lock(mutex_);
  const auto table = tables_.find(notification.name);
  const auto was_ours = [&](const catalog::PartitionValues& values) {
    return table != tables_.end() &&
           !table->second.digests.extract(digest_of(notification.kind, values)).empty();
  };
  if (notification.partitions.empty()) {
    return !was_ours({});
  }
  std::erase_if(notification.partitions, was_ours);
  return !notification.partitions.empty();
}

void OwnWrites::forget_before(Clock::time_point time) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(tables_, [&](const auto& pair) {
    return pair.second.under_way == 0 && pair.second.ended < time;
  });
}

std::unique_ptr<catalog::MetaSyncOperations> recorded(
    std::unique_ptr<catalog::MetaSyncOperations> connection, std::shared_ptr<OwnWrites> writes) {
  return std::make_unique<RecordedConnection>(std::move(connection), std::move(writes));
}

}  // namespace metasync::service
