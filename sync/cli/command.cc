#include "command.h"

#include <array>

#include "log.h"
#include "metasync/errors.h"
#include "metasync/parallel.h"

namespace metasync::cli {

std::span<const Command* const> commands() {
  static constexpr std::array kCommands{&kSyncCommand,    &kPlanCommand,   &kVerifyCommand,
                                        &kInspectCommand, &kStatusCommand, &kDiscoverCommand,
                                        &kDropCommand,    &kServeCommand,  &kDoctorCommand};
  return kCommands;
}

void Verdict::fail(const std::string& error, bool misconfigured) {
  const std::scoped_lock lock(mutex_);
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

std::vector<fleet::Member> gather_tables(Context& context) {
  fleet::Fleet found = fleet::gather(context.config);
  for (const fleet::Gap& gap : found.gaps) {
    context.verdict.fail(gap.error, gap.misconfigured);
  }
  if (found.members.empty() && found.gaps.empty()) {
    log(LogLevel::warning, "No table was found. Check the root, the patterns and --max-depth.");
  }
  std::erase_if(found.members, [](const fleet::Member& member) { return !member.in_shard; });
  return std::move(found.members);
}

void run_tables(Context& context, std::span<const fleet::Member> tables,
                const std::function<void(std::size_t, catalog::MetaSyncOperations&)>& work,
                const std::function<void(std::size_t, const std::string&)>& done) {
  const std::size_t threads = context.config.process.parallel;
  fleet::Pool pool(threads);
  std::mutex mutex;
  std::vector<std::optional<std::string>> errors(tables.size());
  std::size_t shown = 0;
  for_each_index(tables.size(), threads, [&](std::size_t index) {
    std::string error;
    try {
      if (tables[index].job.enabled) {
        pool.use(tables[index].job.endpoint, [&](catalog::MetaSyncOperations& catalog) {
          fleet::check_claim(tables[index], catalog);
          work(index, catalog);
        });
      }
    } catch (const std::exception& failure) {
      context.verdict.fail(failure);
      error = failure.what();
    }
    const std::scoped_lock lock(mutex);
    for (errors[index] = std::move(error); shown < errors.size() && errors[shown]; ++shown) {
      done(shown, *errors[shown]);
    }
  });
}

std::vector<OutcomeRow> rows_of(std::vector<engine::Outcome> outcomes, Verdict& verdict) {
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
