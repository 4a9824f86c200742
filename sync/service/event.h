#pragma once

#include <expected>
#include <string>

#include "metasync/location.h"

namespace metasync::service {

/// The table that one of Hudi's commit events names, or what is wrong with the event.
[[nodiscard]] std::expected<Location, std::string> location_in_event(std::string json);

}  // namespace metasync::service
