#pragma once

#include <string>

#include "metasync/catalog/connect.h"

namespace metasync::catalog {

/// The endpoint's Hadoop user, else the name that this process runs under.
[[nodiscard]] std::string acting_user(const Endpoint& endpoint);

}  // namespace metasync::catalog
