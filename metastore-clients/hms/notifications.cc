#include "hms/notifications.h"

#include "Metastore.h"
#include "core/notifications.h"

namespace metasync::catalog::hms {
namespace {

void read_log(Session& session, const Session::Call& call) {
  constexpr std::string_view kTask = "read the notification log";
  if (std::optional<Rejection> rejection = session.read(kTask, call)) {
    rejection->remedy =
        "From Hive 3 on, only a user with hadoop.proxyuser rights may, unless "
        "hive.metastore.event.db.notification.api.auth is false.";
    fail_read(kTask, *rejection);
  }
}

}  // namespace

std::int64_t last_notification_id(Session& session) {
  wire::hms::EventId reply;
  read_log(session, [&](Client& c) { c.get_current_notificationEventId(reply); });
  return reply.id;
}

std::vector<Notification> get_notifications(Session& session, std::int64_t after, int most) {
  wire::hms::EventRequest request;
  request.after = after;
  request.most = most;
  wire::hms::Events reply;
  read_log(session, [&](Client& c) { c.get_next_notification(reply, request); });
  const std::string catalog = session.catalog().empty() ? "hive" : session.catalog();
  std::vector<Notification> notifications;
  for (wire::hms::Event& event : reply.events) {
    append_notifications({.id = event.id,
                          .type = event.type,
                          .catalog = event.catalog,
                          .name = {event.database, event.table},
                          .format = event.format,
                          .message = std::move(event.message)},
                         catalog, notifications);
  }
  return notifications;
}

}  // namespace metasync::catalog::hms
