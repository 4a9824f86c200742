#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/session.h"

namespace metasync::catalog::sql {

/// Writes one transaction's rows of the notification log.
///
/// Taking event ids holds up every other change in the metastore until we commit. So the rows are
/// written as they come, and numbered last.
class EventWriter {
 public:
  /// Takes the format, and the server's names, from the newest event. Throws CatalogRefusal for a
  /// format that we don't know.
  explicit EventWriter(Session& session);

  /// `members` are those of the message's JSON object, beyond what every message has.
  /// The table's name is empty for an event about a database.
  void add(std::string_view type, const TableName& name, std::string_view members);
  /// Writes what is left, and numbers the events. The transaction must commit next.
  void finish();

 private:
  struct Event {
    std::string_view type;
    TableName name;
    std::string message;
  };

  void flush();

  Session& session_;
  std::string format_;
  std::string server_members_;
  std::vector<Event> unwritten_;
  std::size_t unwritten_bytes_ = 0;
  std::vector<std::pair<Id, Id>> row_ranges_;  // From the first id to one past the last.
};

}  // namespace metasync::catalog::sql
