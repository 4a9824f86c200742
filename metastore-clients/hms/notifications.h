#pragma once

#include <cstdint>
#include <vector>

#include "hms/session.h"

/// Each does what MetaSyncOperations says of its own.
namespace metasync::catalog::hms {

[[nodiscard]] std::int64_t last_notification_id(Session& session);
[[nodiscard]] std::vector<Notification> get_notifications(Session& session, std::int64_t after,
                                                          int most);

}  // namespace metasync::catalog::hms
