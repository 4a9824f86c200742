#pragma once

#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "metasync/engine/sync.h"

namespace metasync::report {

/// A file of JSON Lines that says who changed what. It is opened for each line, so it may be
/// rotated at any time. Each `record` throws Error if it can't write. Safe to share between
/// threads.
class AuditLog {
 public:
  /// Which table, and why it was worked on.
  struct Subject {
    catalog::TableName name;
    std::string base_path;
    std::string target;
    std::string_view trigger;
  };

  /// With an empty path it records nothing. Throws ConfigError if the file can't be written.
  explicit AuditLog(std::string path);

  /// One line for the plans that the run applied, if any, and one for each that was cut short.
  void record_run(const Subject& subject, std::span<const engine::Outcome> outcomes);
  void record_drop(const Subject& subject, std::span<const catalog::TableName> entries);
  /// A call of a route that writes. `plan` is the id of the plan that it approves, or "".
  void record_request(const Subject& subject, std::string_view action, std::string_view client,
                      const std::string& plan);

 private:
  void append(const std::string& text);

  std::string path_;
  std::string user_;
  std::mutex mutex_;
};

}  // namespace metasync::report
