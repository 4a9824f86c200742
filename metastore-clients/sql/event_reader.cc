#include "sql/event_reader.h"

#include <format>

#include "core/notifications.h"

namespace metasync::catalog::sql {

// Old events are cleaned away, but their counter stays.
Id last_event_id(Session& session) {
  if (!session.schema().has("NOTIFICATION_SEQUENCE") || !session.schema().has("NOTIFICATION_LOG")) {
    return 0;
  }
  const Ids next = session.db().integers(R"(SELECT "NEXT_EVENT_ID" FROM "NOTIFICATION_SEQUENCE")");
  return next.empty() ? 0 : next.front() - 1;
}

std::vector<Notification> read_events(Session& session, Id after, int most) {
  const std::string sql = std::format(
      R"(SELECT "EVENT_ID", "EVENT_TYPE", {}, "DB_NAME", "TBL_NAME", "MESSAGE_FORMAT", "MESSAGE"
         FROM "NOTIFICATION_LOG" WHERE "EVENT_ID" > $1 ORDER BY "EVENT_ID" LIMIT {})",
      session.schema().has("NOTIFICATION_LOG", "CAT_NAME") ? R"("CAT_NAME")" : "NULL", most);
  std::vector<Notification> notifications;
  session.db().query(sql, {after}, [&](const Row& row) {
    append_notifications({.id = row.integer(0),
                          .type = row.text(1),
                          .catalog = row.text(2),
                          .name = {row.text(3), row.text(4)},
                          .format = row.text(5),
                          .message = row.text(6)},
                         session.catalog(), notifications);
  });
  return notifications;
}

}  // namespace metasync::catalog::sql
