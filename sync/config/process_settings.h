#pragma once

#include <span>

#include "metasync/config/settings.h"

namespace metasync::config {

/// The part of `settings()` that is about many tables, the service and the log.
[[nodiscard]] std::span<const Setting> process_settings();

}  // namespace metasync::config
