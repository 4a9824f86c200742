#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/config/config.h"

namespace metasync::cli {

/// One thing that `doctor` found.
struct Finding {
  enum class Level : std::uint8_t { ok, warning, failed };

  std::string check;  // "catalog", "storage" or "entry".
  Level level = Level::ok;
  std::string message;
  bool misconfigured = false;
};

[[nodiscard]] std::string_view to_string(Finding::Level level);

/// Checks each catalog once, then each table's storage and entries. Writes nothing, and goes on
/// after a failure as far as it can.
[[nodiscard]] std::vector<Finding> diagnose(const config::Config& config);

}  // namespace metasync::cli
