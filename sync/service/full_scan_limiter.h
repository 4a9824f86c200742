#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "metasync/source/source.h"
#include "service/work_queue.h"

namespace metasync::service {

/// Up to 100 partitions, up to 1,000, or more.
enum class TableSize : std::uint8_t { small, medium, large };

/// An estimate. A table that can't be listed counts as small, since its run soon fails.
[[nodiscard]] TableSize size_of(const source::Source& table);

/// Admits the runs that go over a whole table, so that they leave workers and connections for
/// commits. Large tables get half of the workers, and with medium ones all but one. A run that is
/// not admitted gives up its worker. Safe to share between threads, and must outlive its permits.
class FullScanLimiter {
 public:
  /// Called once, with no lock held. The permit is null if it was closed first.
  using OnPermit = std::function<void(Permit)>;

  explicit FullScanLimiter(std::size_t workers);

  /// The permit that `key` has, or a new one if there is room. Otherwise null, and `on_permit`
  /// takes the place of the key's earlier one. The earliest `deadline` is served first.
  [[nodiscard]] Permit ask(const std::string& key, TableSize size, Clock::time_point deadline,
                           OnPermit on_permit);
  /// Room to list a catalog's entries, which one run does for all that wait. It is given at once
  /// and counts as long work, unless that listing is under way: then the permit is null, and `wake`
  /// is called when it ends.
  [[nodiscard]] Permit ask_to_list(const std::string& catalog, const std::string& key,
                                   std::function<void()> wake);
  /// Ends every wait, and admits all from now on.
  void close();

 private:
  struct Waiter {
    std::string key;
    TableSize size = TableSize::large;
    Clock::time_point deadline;
    OnPermit on_permit;
  };

  using Wakers = std::map<std::string, std::function<void()>>;  // By key.

  [[nodiscard]] bool has_room_for(TableSize size) const;
  Permit issue(const std::string& key, TableSize size);
  void release(const std::string& key, TableSize size);
  void end_listing(const std::string& catalog);

  std::size_t most_large_;
  std::size_t most_;
  std::mutex mutex_;
  std::size_t large_ = 0;
  std::size_t running_ = 0;
  std::map<std::string, std::weak_ptr<void>> permits_;
  std::list<Waiter> waiters_;               // By deadline.
  std::map<std::string, Wakers> listings_;  // Those under way, by catalog.
  bool is_closed_ = false;
};

/// Ends a run that was not admitted. It is no Error, so the engine lets it through.
struct Postponed : std::exception {};

}  // namespace metasync::service
