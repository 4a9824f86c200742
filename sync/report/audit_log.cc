#include "report/audit_log.h"

#include <algorithm>
#include <cerrno>
#include <format>
#include <set>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "metasync/errors.h"
#include "metasync/safe_text.h"
#include "metasync/system.h"
#include "report/changes.h"

namespace metasync::report {
namespace {

using engine::Outcome;

Json opening(std::string_view event, const AuditLog::Subject& subject, const std::string& user) {
  return {{"time", time_json(std::chrono::system_clock::now())},
          {"event", event},
          {"database", unless_empty(subject.name.database)},
          {"table", unless_empty(subject.name.table)},
          {"base_path", unless_empty(redact(subject.base_path))},
          {"target", unless_empty(subject.target)},
          {"trigger", subject.trigger},
          {"user", unless_empty(user)}};
}

/// Empty if the plans change nothing but our own sync state. The changes are written out one by
/// one, as there may be a million.
std::string line_for(Json line, std::span<const engine::Plan* const> plans,
                     std::span<const Outcome* const> outcomes) {
  std::string changes;
  visit_changes(plans, [&](const Difference& change, std::span<const std::string> entries) {
    if (change.part != "withheld") {
      changes.append(changes.empty() ? "" : ",").append(compact(change_json(change, entries)));
    }
  });
  if (changes.empty()) {
    return "";
  }
  std::set<std::string> commits;
  std::string error;
  for (const Outcome* outcome : outcomes) {
    commits.insert_range(outcome->new_commits);
    error = error.empty() ? outcome->error : error;
  }
  line["entries"] = array_of(plans, [](const engine::Plan* plan) { return plan->name.text(); });
  line["commits"] = commits;
  line["error"] = unless_empty(safe_message(error));
  std::string text = compact(line);
  text.pop_back();
  return text.append(R"(,"changes":[)").append(changes).append("]}\n");
}

/// In one call if the system allows, so that the lines of several processes don't mix.
std::error_code append_to(const std::string& path, std::string_view text) {
  constexpr mode_t kMode = 0640;
  // Without O_NONBLOCK, opening a named pipe with no reader would wait for ever.
  const int file =
      open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, kMode);
  if (file < 0) {
    return {errno, std::generic_category()};
  }
  int error = fcntl(file, F_SETFL, O_APPEND) == 0 ? 0 : errno;
  while (!text.empty() && error == 0) {
    if (const ssize_t count = write(file, text.data(), text.size()); count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (close(file) != 0 && error == 0) {
    error = errno;
  }
  return {error, std::generic_category()};
}

}  // namespace

AuditLog::AuditLog(std::string path) : path_(std::move(path)) {
  if (path_.empty()) {
    return;
  }
  user_ = login_name();
  if (const std::error_code error = append_to(path_, "")) {
    throw ConfigError(std::format("Can't write the audit log {:?}: {}. Check --audit-log.", path_,
                                  error.message()));
  }
}

void AuditLog::append(const std::string& text) {
  if (path_.empty() || text.empty()) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (const std::error_code error = append_to(path_, text)) {
    throw Error(std::format("The audit log {:?} lacks a line: {}. Check its folder and its disk.",
                            path_, error.message()));
  }
}

void AuditLog::record_run(const Subject& subject, std::span<const Outcome> outcomes) {
  if (path_.empty()) {
    return;
  }
  std::vector<const engine::Plan*> plans;
  std::vector<const Outcome*> applied;
  for (const Outcome& outcome : outcomes) {
    for (const engine::Plan& plan : outcome.interrupted) {
      append(line_for(opening("interrupted", subject, user_), std::array{&plan},
                      std::array{&outcome}));
    }
    if (outcome.has_applied) {
      plans.push_back(&outcome.plan);
      applied.push_back(&outcome);
    }
  }
  append(line_for(opening("applied", subject, user_), plans, applied));
}

void AuditLog::record_drop(const Subject& subject, std::span<const catalog::TableName> entries) {
  if (!entries.empty()) {
    Json line = opening("dropped", subject, user_);
    line["entries"] = array_of(entries, std::mem_fn(&catalog::TableName::text));
    append(compact(line) + "\n");
  }
}

void AuditLog::record_request(const Subject& subject, std::string_view action,
                              std::string_view client, const std::string& plan) {
  Json line = opening("requested", subject, user_);
  line["action"] = action;
  line["client"] = client;
  line["plan"] = unless_empty(plan);
  append(compact(line) + "\n");
}

}  // namespace metasync::report
