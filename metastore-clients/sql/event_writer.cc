#include "sql/event_writer.h"

#include <algorithm>
#include <format>

#include "core/notifications.h"
#include "metasync/errors.h"
#include "metasync/system.h"
#include "sql/rows.h"

namespace metasync::catalog::sql {
namespace {

constexpr Sequence kRows{"MNotificationLog", "NOTIFICATION_LOG", "NL_ID"};
constexpr std::size_t kFlushBytes = std::size_t{512} << 10U;

/// A member that is a plain string, from the start of a message, with a comma after it.
std::string member_in(std::string_view json, std::string_view name) {
  const std::string start = std::format(R"("{}":")", name);
  const std::size_t at = json.find(start);
  const std::string_view rest = at == std::string_view::npos ? "" : json.substr(at + start.size());
  const auto is_end = [](unsigned char c) { return c == '"' || c == '\\' || c < ' ' || c > '~'; };
  return std::format(R"({}{}",)", start,
                     std::string_view(rest.begin(), std::ranges::find_if(rest, is_end)));
}

}  // namespace

EventWriter::EventWriter(Session& session)
    : session_(session),
      format_(session.schema().major_version() >= 4 ? kGzipMessages : kPlainMessages) {
  std::string newest;
  session.db().query(R"(SELECT "MESSAGE_FORMAT", substr("MESSAGE", 1, 4000) FROM "NOTIFICATION_LOG"
                        WHERE "NL_ID" = (SELECT max("NL_ID") FROM "NOTIFICATION_LOG"))",
                     {}, [&](const Row& row) {
                       format_ = row.text(0).empty() ? format_ : row.text(0);
                       newest = decode_message(format_, row.text(1));
                     });
  if (format_ != kPlainMessages && format_ != kGzipMessages) {
    throw CatalogRefusal(std::format(
        "The notification log at {} holds messages of the format {:?}, which metasync can't write. "
        "Use --sync-mode hms, or pass --bypass-notification-log and refresh its readers yourself.",
        session.db().place(), format_));
  }
  server_members_ = member_in(newest, "server") + member_in(newest, "servicePrincipal");
  if (const std::string_view setup = session.dialect().fragments().before_long_text;
      !setup.empty()) {
    session.db().execute(setup);
  }
}

void EventWriter::add(std::string_view type, const TableName& name, std::string_view members) {
  std::string json = std::format(R"({{{}"timestamp":{},)", server_members_, seconds_now());
  json.reserve(json.size() + members.size() + 1);
  json.append(members).push_back('}');
  unwritten_.push_back({type, name, encode_message(format_, std::move(json))});
  unwritten_bytes_ += unwritten_.back().message.size();
  if (unwritten_bytes_ >= kFlushBytes) {
    flush();
  }
}

void EventWriter::flush() {
  if (unwritten_.empty()) {
    return;
  }
  Id id = session_.take_ids(kRows, std::ssize(unwritten_));
  if (row_ranges_.empty() || row_ranges_.back().second != id) {
    row_ranges_.emplace_back(id, id);
  }
  for (Event& event : std::exchange(unwritten_, {})) {
    insert_row(session_, kRows.table,
               {{"NL_ID", id},
                {"EVENT_ID", -id},  // It may have to be unique meanwhile.
                {"EVENT_TIME", seconds_now()},
                {"EVENT_TYPE", event.type},
                {"CAT_NAME", session_.catalog()},
                {"DB_NAME", event.name.database},
                {"TBL_NAME", event.name.table.empty() ? Value(std::nullopt) : event.name.table},
                {"MESSAGE_FORMAT", format_},
                {"MESSAGE", std::move(event.message)}});
    row_ranges_.back().second = ++id;
  }
  unwritten_bytes_ = 0;
}

void EventWriter::finish() {
  flush();
  if (row_ranges_.empty()) {
    return;
  }
  Connection& db = session_.db();
  Id next = db.integers(R"(SELECT "NEXT_EVENT_ID" FROM "NOTIFICATION_SEQUENCE" FOR UPDATE)").at(0);
  for (const auto& [first, end] : row_ranges_) {
    db.execute(R"(UPDATE "NOTIFICATION_LOG" SET "EVENT_ID" = "NL_ID" + $3
                  WHERE "NL_ID" >= $1 AND "NL_ID" < $2)",
               {first, end, next - first});
    next += end - first;
  }
  db.execute(R"(UPDATE "NOTIFICATION_SEQUENCE" SET "NEXT_EVENT_ID" = $1)", {next});
  // Hive 2's listener reads the counter with no lock, and may be waiting to set it back.
  session_.after_commit(std::format(
      R"(UPDATE "NOTIFICATION_SEQUENCE" SET "NEXT_EVENT_ID" = {0} WHERE "NEXT_EVENT_ID" < {0})",
      next));
}

}  // namespace metasync::catalog::sql
