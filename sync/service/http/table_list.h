#pragma once

#include <bitset>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "service/http/message.h"
#include "service/service.h"

namespace metasync::service {

/// Which tables a caller of /v1/tables wants. By default that is all, in order of path.
struct TableQuery {
  std::vector<std::string> words;  // Each is in the name, an entry's name or the path.
  std::bitset<kHealthNames.size()> statuses;
  bool by_health = false;
  std::size_t offset = 0;
  std::size_t limit = std::numeric_limits<std::size_t>::max();

  /// Throws ConfigError.
  [[nodiscard]] static TableQuery of(const Request& request);
};

/// The route's JSON. The totals are of all tables.
[[nodiscard]] std::string list_tables(const Service& service, const TableQuery& query);

}  // namespace metasync::service
