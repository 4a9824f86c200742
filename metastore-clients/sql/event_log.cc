#include "sql/event_log.h"

#include <format>
#include <ranges>

#include "metasync/text.h"
#include "sql/event_reader.h"
#include "sql/event_records.h"
#include "sql/thrift_json.h"

namespace metasync::catalog::sql {
namespace {

using thrift_json::ascii_string;

/// One event about new partitions holds no more, so that any server and reader takes it.
constexpr std::size_t kPartitionsPerEvent = 1000;
constexpr std::size_t kBytesPerEvent = std::size_t{768} << 10U;

std::string member(std::string_view name, std::string_view text) {
  return std::format(R"("{}":{})", name, ascii_string(text));
}

/// As it stands between the quotes of a JSON string.
std::string escaped(std::string_view text) {
  const std::string json = ascii_string(text);
  return json.substr(1, json.size() - 2);
}

std::string by_key(const Entry& entry, const PartitionValues& values) {
  std::vector<std::string> members;
  for (const auto& [key, value] : std::views::zip(entry.table.partition_keys, values)) {
    members.push_back(ascii_string(key.name) + ":" + ascii_string(value));
  }
  return "{" + text::join(members, ",") + "}";
}

}  // namespace

bool EventLog::is_on() {
  if (transaction_number_ != session_.transaction_number()) {
    writer_.reset();
    if (!session_.endpoint().bypass_notification_log && last_event_id(session_) > 0) {
      session_.before_commit([writer = &writer_.emplace(session_)] { writer->finish(); });
    }
    transaction_number_ = session_.transaction_number();
  }
  return writer_.has_value();
}

void EventLog::add(std::string_view type, const TableName& name, std::string_view members) {
  writer_.value().add(type, name, members);
}

std::string EventLog::subject(const Entry& entry) {
  const Table& table = entry.table;
  return member("db", table.name.database) + "," + member("table", table.name.table) +
         (session_.schema().major_version() >= 3 ? "," + member("tableType", table.type) : "");
}

std::string EventLog::subject_and_record(const Entry& entry) {
  return subject(entry) + "," + member("tableObjJson", table_record(session_, entry));
}

std::string EventLog::alteration() {
  const int version = session_.schema().major_version();
  return std::string(version >= 3 ? R"("isTruncateOp":"false",)" : "") +
         (version >= 4 ? R"("writeId":0,)" : "");
}

void EventLog::create_database(const std::string& name) {
  if (!is_on()) {
    return;
  }
  std::string members = member("db", text::lower(name));
  if (session_.schema().major_version() >= 3) {
    members +=
        "," + member("dbJson", database_record(session_, find_database(session_, name).value().id));
  }
  add("CREATE_DATABASE", {.database = text::lower(name)}, members);
}

void EventLog::alter_database(const std::string& name, const Change& change) {
  // Hive 2 has no such event.
  const auto database = session_.schema().major_version() >= 3 && is_on()
                            ? find_database(session_, name)
                            : std::nullopt;
  const std::string before = database ? database_record(session_, database->id) : "";
  change();
  if (database) {
    add("ALTER_DATABASE", {.database = text::lower(name)},
        std::format("{},{},{}", member("db", text::lower(name)), member("dbObjBeforeJson", before),
                    member("dbObjAfterJson", database_record(session_, database->id))));
  }
}

// The lists of files are empty, as Hive 4 leaves them for an external table.

void EventLog::create_table(const TableName& name) {
  if (is_on()) {
    const Entry entry = find_entry(session_, name).value();
    add("CREATE_TABLE", entry.table.name, subject_and_record(entry) + R"(,"files":[])");
  }
}

void EventLog::alter_table(const Entry& entry, const TableName& new_name, const Change& change) {
  const std::string before = is_on() ? table_record(session_, entry) : "";
  change();
  if (is_on()) {
    const Entry altered = find_entry(session_, new_name).value();
    add("ALTER_TABLE", altered.table.name,
        std::format("{}{},{},{}", alteration(), subject(entry),
                    member("tableObjBeforeJson", before),
                    member("tableObjAfterJson", table_record(session_, altered))));
  }
}

void EventLog::drop_table(const Entry& entry, const Change& change) {
  const bool has_record = is_on() && session_.schema().major_version() >= 3;
  const std::string members = has_record ? subject_and_record(entry) : subject(entry);
  change();
  if (is_on()) {
    add("DROP_TABLE", entry.table.name, members);
  }
}

void EventLog::add_partitions(const Entry& entry, std::span<const NewPartition> added,
                              std::int64_t time) {
  if (!is_on()) {
    return;
  }
  const std::string head = subject_and_record(entry) + R"(,"partitionListJson":[)";
  std::array<std::string, 3> pieces = new_partition_pieces(session_, entry, time);
  std::ranges::transform(pieces, pieces.begin(), escaped);
  const std::size_t most = std::clamp<std::size_t>(
      kBytesPerEvent / (pieces[1].size() + pieces[2].size() + 500), 1, kPartitionsPerEvent);
  std::string members;
  for (const auto batch : added | std::views::chunk(most)) {
    members = head;
    std::vector<std::string> values;
    std::vector<std::string> files;
    for (const NewPartition& partition : batch) {
      members.append(values.empty() ? "\"" : ",\"")
          .append(pieces[0])
          .append(escaped(values_json(partition.values)))
          .append(pieces[1])
          .append(escaped(thrift_json::text(partition.location).json))
          .append(pieces[2])
          .push_back('"');
      values.push_back(by_key(entry, partition.values));
      files.push_back(std::format(R"({{{},"files":[]}})", member("partitionName", partition.name)));
    }
    members += std::format(R"(],"partitions":[{}],"partitionFiles":[{}])", text::join(values, ","),
                           text::join(files, ","));
    add("ADD_PARTITION", entry.table.name, members);
  }
}

void EventLog::alter_partitions(const Entry& entry, const Ids& partitions, const Change& change) {
  std::map<Id, PartitionRecord> before = partition_records(session_, entry, partitions);
  change();
  const std::string head = alteration() + subject_and_record(entry);
  for (const auto& [id, after] : partition_records(session_, entry, partitions)) {
    add("ALTER_PARTITION", entry.table.name,
        std::format(R"({},"keyValues":{},{},{})", head, by_key(entry, after.values),
                    member("partitionObjBeforeJson", before[id].json),
                    member("partitionObjAfterJson", after.json)));
  }
}

void EventLog::drop_partitions(const Entry& entry, std::span<const PartitionValues> dropped) {
  if (!is_on()) {
    return;
  }
  const std::string head = subject_and_record(entry);
  for (const PartitionValues& values : dropped) {
    add("DROP_PARTITION", entry.table.name,
        std::format(R"({},"partitions":[{}])", head, by_key(entry, values)));
  }
}

}  // namespace metasync::catalog::sql
