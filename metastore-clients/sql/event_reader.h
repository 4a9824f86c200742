#pragma once

#include <vector>

#include "sql/session.h"

/// Each does what MetaSyncOperations says of the notification log.
namespace metasync::catalog::sql {

[[nodiscard]] Id last_event_id(Session& session);
[[nodiscard]] std::vector<Notification> read_events(Session& session, Id after, int most);

}  // namespace metasync::catalog::sql
