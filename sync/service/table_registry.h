#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "service/tracked_table.h"

namespace metasync::service {

/// The tables that the service knows, those of other shards included. Safe to share between
/// threads.
class TableRegistry {
 public:
  using Tables = std::vector<std::shared_ptr<TrackedTable>>;

  struct Changes {
    std::vector<std::string> changed;  // Ids of tables that are new, or have new settings.
    std::vector<std::string> removed;
  };

  /// A table under a folder that could not be searched stays as it was.
  Changes update(runner::TableSet tables);

  /// It holds even if the table leaves the registry and comes back, as it may while it is worked
  /// on.
  void set_paused(const std::string& id, bool is_paused);

  /// Null if there is none.
  [[nodiscard]] std::shared_ptr<TrackedTable> find(const std::string& id) const;
  /// The ids of the tables at a location. One with no scheme matches on any file system, since a
  /// writer may leave out its default one.
  [[nodiscard]] std::vector<std::string> ids_at(const Location& location) const;
  /// The ids of the local tables that a location leads to by symbolic links. Asks the file system.
  [[nodiscard]] std::vector<std::string> ids_linked_from(const Location& location) const;
  /// As runner::OpenTable.
  [[nodiscard]] std::shared_ptr<const source::Source> known(const Location& location) const;

  /// The tables of this process's shard, in order of path.
  [[nodiscard]] std::shared_ptr<const Tables> own_tables() const;
  [[nodiscard]] std::vector<runner::DiscoveryError> errors() const;

 private:
  struct Place {
    Location location;
    std::string id;
  };

  void index_by_path();

  mutable std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<TrackedTable>> tables_;
  std::multimap<std::string, Place> places_;  // By path.
  std::shared_ptr<const Tables> own_ = std::make_shared<Tables>();
  std::set<std::string> paused_;
  std::vector<runner::DiscoveryError> errors_;
};

}  // namespace metasync::service
