#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "metasync/catalog/operations.h"
#include "metasync/engine/settings.h"
#include "metasync/location.h"
#include "metasync/source/source.h"

namespace metasync::engine {

/// One catalog's tables by their locations, read on first use. Safe to share between threads.
class EntryIndex {
 public:
  using Time = std::chrono::system_clock::time_point;

  /// The tables at `location`, in one database or, if that is empty, in all. The catalog is listed
  /// again if `search` finds the last listing too old. A database that we may not read is passed
  /// over.
  [[nodiscard]] std::vector<catalog::TableName> find(const Location& location,
                                                     const std::string& database,
                                                     const EntrySearch& search,
                                                     catalog::MetaSyncOperations& catalog);

 private:
  struct Listing {
    Time began;
    std::multimap<std::string, catalog::TableLocation> by_path;
  };

  /// Null if there is none that began at `not_before` or later.
  std::shared_ptr<const Listing> listing_since(const std::string& database, Time not_before);
  std::shared_ptr<const Listing> list(const std::string& database, const EntrySearch& search,
                                      catalog::MetaSyncOperations& catalog);

  std::mutex listing_mutex_;  // Held while the catalog is listed.
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Listing>> listings_;  // By `database`.
};

/// Whether the settings name the table, so that entries of other names are not its entries.
[[nodiscard]] bool is_named(const TableSettings& settings);

/// The entries that point at the table, within the database that the settings name, if any. With
/// no `table`, they may be of any format.
[[nodiscard]] std::vector<catalog::Table> entries_at(const TableSettings& settings,
                                                     catalog::MetaSyncOperations& catalog,
                                                     const source::Source* table = nullptr);

}  // namespace metasync::engine
