#include "command.h"

#include <array>

#include "log.h"
#include "metasync/errors.h"

namespace metasync::cli {

std::span<const Command* const> commands() {
  static constexpr std::array kCommands{&kSyncCommand,    &kPlanCommand,   &kVerifyCommand,
                                        &kInspectCommand, &kStatusCommand, &kDropCommand,
                                        &kDoctorCommand};
  return kCommands;
}

void Verdict::fail(const std::string& error, bool misconfigured) {
  note_failure(misconfigured);
  if (logged_.insert(error).second) {
    log(LogLevel::error, error);
  }
}

void Verdict::fail(const std::exception& error) {
  fail(error.what(), dynamic_cast<const ConfigError*>(&error) != nullptr);
}

ExitCode Verdict::exit_code() const {
  if (drift_) {
    return ExitCode::drift;
  }
  if (failed_) {
    return ExitCode::failed;
  }
  return misconfigured_ ? ExitCode::usage : ExitCode::done;
}

std::string label(const catalog::TableName& name, const std::string& base_path) {
  if (name.table.empty()) {
    return printable(redact(base_path));
  }
  return printable(name.database.empty() ? name.table : name.text());
}

Catalogs::Catalogs(const config::Config& config) {
  for (const config::Job& job : config.jobs) {
    if (job.enabled && !open_.contains(job.endpoint.get())) {
      open_.emplace(job.endpoint.get(), catalog::connect(*job.endpoint));
    }
  }
}

catalog::MetaSyncOperations& Catalogs::of(const config::Job& job) const {
  return *open_.at(job.endpoint.get());
}

std::vector<OutcomeRow> report(std::vector<engine::Outcome> outcomes, Verdict& verdict) {
  std::vector<OutcomeRow> rows;
  std::set<std::string> warned;  // The views of one table share most warnings.
  for (engine::Outcome& outcome : outcomes) {
    const engine::Plan& plan = outcome.plan;
    const std::string name = plan.name.text();
    if (!plan.full_because.empty()) {
      log(LogLevel::debug, name + ": compared in full: " + plan.full_because);
    }
    for (const std::string& warning : plan.warnings) {
      if (warned.insert(warning).second) {
        log(LogLevel::warning, warning.contains(name) ? warning : (name + ": ").append(warning));
      }
    }
    if (outcome.status == engine::Status::failed) {
      verdict.fail(outcome.error, outcome.misconfigured);
    }
    OutcomeRow& row = rows.emplace_back(OutcomeRow{.name = plan.name, .error = outcome.error});
    row.result = std::move(outcome);
  }
  return rows;
}

}  // namespace metasync::cli
