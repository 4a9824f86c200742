#pragma once

#include <string_view>

#include "metasync/config/config.h"

namespace metasync::cli {

using config::LogLevel;

/// Sends the log to stderr, from `least` up.
void start_log(LogLevel least, bool as_json);

/// Writes one line, with passwords masked and control characters escaped.
void log(LogLevel level, std::string_view message);

}  // namespace metasync::cli
