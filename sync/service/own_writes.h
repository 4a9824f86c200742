#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_set>

#include "metasync/catalog/operations.h"
#include "service/timing.h"

namespace metasync::service {

/// What this process has just written to one catalog, so that the events of those writes are not
/// taken for someone else's. Each write explains one event of its kind, so a change that races with
/// ours is still noticed. Safe to share between threads.
class OwnWrites {
 public:
  using Kind = catalog::Notification::Kind;

  /// Nothing is kept while nobody reads the log.
  void set_wanted(bool is_wanted);

  /// Each call of `begin` has one of `end`. A transaction counts as a write, around its own.
  void begin(const catalog::TableName& name, Kind kind = Kind::other,
             std::span<const catalog::Partition> partitions = {});
  void end(const catalog::TableName& name);
  /// Before the `end` of a write that failed. It is not known which of its events will come, so it
  /// explains none.
  void withdraw(const catalog::TableName& name, Kind kind,
                std::span<const catalog::Partition> partitions);

  /// Takes what we wrote out of the notification. False if nothing is left of it.
  [[nodiscard]] bool subtract(catalog::Notification& notification);
  /// Forgets the writes that had ended by a time up to which the log has been read.
  void forget_before(Clock::time_point time);

 private:
  struct Writes {
    std::unordered_multiset<std::uint64_t> digests;
    int under_way = 0;
    Clock::time_point ended;
  };

  std::mutex mutex_;
  bool is_wanted_ = false;
  std::map<catalog::TableName, Writes> tables_;
};

/// A connection that tells `writes` of each of its own.
[[nodiscard]] std::unique_ptr<catalog::MetaSyncOperations> recorded(
    std::unique_ptr<catalog::MetaSyncOperations> connection, std::shared_ptr<OwnWrites> writes);

}  // namespace metasync::service
