#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "metasync/location.h"
#include "metasync/runner/connection_pool.h"

namespace metasync::runner {

/// Finds the lake's tables among a catalog's entries. It remembers what it has read, so a later
/// search lists the names, and reads only the new entries and a share of the old. For one thread.
class CatalogSearch {
 public:
  struct Table {
    Location location;                        // Where we read it.
    std::vector<catalog::TableName> entries;  // Sorted.
    source::TableFormats formats;             // The one that its entries have.
  };

  struct Result {
    std::vector<Table> tables;  // In order of path. After a failure, they are as last seen.
    std::vector<std::string> errors;
    std::vector<std::string> warnings;
  };

  /// Whether the caller can read the table there. If not, its entries are read again at once.
  using IsReadable = std::function<bool(const Location&)>;

  /// It uses up to `threads` of the pool's connections.
  CatalogSearch(ConnectionPool& pool, std::size_t threads) : pool_(&pool), threads_(threads) {}

  /// Throws ConfigError.
  [[nodiscard]] Result search(const config::Job& job, const IsReadable& is_readable);

 private:
  struct Entry {
    std::string location;  // Empty unless it is a lake's table.
    source::TableFormat format = source::TableFormat::hudi;
    std::uint64_t read_in = 0;  // Which search last read it.
  };
  using Entries = std::map<catalog::TableName, Entry>;

  void list_names(const config::Job& job, Entries& entries, Result& result);
  void read_entries(const config::Job& job, const IsReadable& is_readable, Entries& entries,
                    Result& result);

  ConnectionPool* pool_;
  std::size_t threads_;
  std::uint64_t searches_ = 0;
  std::map<std::string, Entries> catalogs_;
};

}  // namespace metasync::runner
