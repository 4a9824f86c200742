#pragma once

#include <span>

#include "metasync/config/settings.h"

namespace metasync::config {

/// The part of `settings()` that is about where tables are kept.
[[nodiscard]] std::span<const Setting> storage_settings();

}  // namespace metasync::config
