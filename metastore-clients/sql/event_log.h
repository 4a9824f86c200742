#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "sql/entry.h"
#include "sql/event_writer.h"

namespace metasync::catalog::sql {

/// Tells the notification log of our changes, as the metastore's own listener would. Each call is
/// made in the change's transaction. One that needs the state before it makes the `change` itself.
class EventLog {
 public:
  using Change = std::function<void()>;

  explicit EventLog(Session& session) : session_(session) {}

  /// Whether the log has ever held an event, and is not to be bypassed. If not, nothing is logged.
  [[nodiscard]] bool is_on();

  void create_database(const std::string& name);
  void alter_database(const std::string& name, const Change& change);

  void create_table(const TableName& name);
  void alter_table(const Entry& entry, const TableName& new_name, const Change& change);
  void drop_table(const Entry& entry, const Change& change);

  void add_partitions(const Entry& entry, std::span<const NewPartition> added, std::int64_t time);
  void alter_partitions(const Entry& entry, const Ids& partitions, const Change& change);
  void drop_partitions(const Entry& entry, std::span<const PartitionValues> dropped);

 private:
  /// The members that name a table in a message.
  [[nodiscard]] std::string subject(const Entry& entry);
  /// Those, and its record.
  [[nodiscard]] std::string subject_and_record(const Entry& entry);
  /// The members that every message about an alteration has.
  [[nodiscard]] std::string alteration();
  void add(std::string_view type, const TableName& name, std::string_view members);

  Session& session_;
  std::uint64_t transaction_number_ = 0;  // That `writer_` is for.
  std::optional<EventWriter> writer_;
};

}  // namespace metasync::catalog::sql
