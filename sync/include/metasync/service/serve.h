#pragma once

#include <functional>
#include <string>

#include "metasync/config/config.h"

namespace metasync::service {

struct Hooks {
  /// Reads the config again. Throws ConfigError.
  std::function<config::Config()> reload;
  /// Called once, with a URL such as "http://127.0.0.1:8080".
  std::function<void(const std::string& url)> listening;
};

/// Keeps the tables in sync until SIGTERM or SIGINT, and reloads on SIGHUP. Call it while the
/// process has one thread. Throws Error if it can't start. If the work in hand outlasts the drain
/// timeout, it ends the process with exit code 1.
void serve(config::Config config, const Hooks& hooks);

}  // namespace metasync::service
