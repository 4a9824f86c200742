#include "command.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "log.h"
#include "metasync/engine/names.h"
#include "metasync/errors.h"
#include "metasync/parallel.h"

namespace metasync::cli {
namespace {

void run_group(std::span<const runner::ResolvedJob> tables, std::vector<std::size_t> indexes,
               runner::ConnectionPool& pool, const std::function<void(const TargetGroup&)>& work,
               const std::function<void(std::size_t, const std::exception&)>& fail) {
  std::erase_if(indexes, [&](std::size_t index) { return !tables[index].job.enabled; });
  std::vector<std::shared_ptr<const catalog::Endpoint>> endpoints;
  for (const std::size_t index : indexes) {
    endpoints.push_back(tables[index].job.endpoint);
  }
  try {
    pool.use(endpoints, [&](std::span<catalog::MetaSyncOperations* const> catalogs) {
      TargetGroup group;
      for (const auto [index, catalog] : std::views::zip(indexes, catalogs)) {
        try {
          runner::check_name_conflict(tables[index], *catalog);
          group.indexes.push_back(index);
          group.targets.push_back({&tables[index].job.table, catalog});
        } catch (const Error& failure) {
          fail(index, failure);
        }
      }
      indexes = group.indexes;
      if (!indexes.empty()) {
        work(group);
      }
    });
  } catch (const std::exception& failure) {
    for (const std::size_t index : indexes) {
      fail(index, failure);
    }
  }
}

std::vector<catalog::TableName> names_of(std::span<const engine::Outcome> outcomes) {
  return outcomes | std::views::transform([](const auto& one) { return one.plan.name; }) |
         std::ranges::to<std::vector>();
}

}  // namespace

std::span<const Command* const> commands() {
  static constexpr std::array kCommands{&kSyncCommand,     &kPlanCommand,   &kVerifyCommand,
                                        &kInspectCommand,  &kStatusCommand, &kWaitCommand,
                                        &kDiscoverCommand, &kDropCommand,   &kServeCommand,
                                        &kCollectCommand,  &kDoctorCommand};
  return kCommands;
}

void ExitStatus::fail(const std::string& error, bool misconfigured) {
  const std::scoped_lock lock(mutex_);
  note_failure(misconfigured);
  if (logged_.insert(error).second) {
    log(LogLevel::error, error);
  }
}

void ExitStatus::fail(const std::exception& error) {
  fail(error.what(), dynamic_cast<const ConfigError*>(&error) != nullptr);
}

ExitCode ExitStatus::exit_code() const {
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
    return printable(safe_message(base_path));
  }
  return printable(safe_message(name.database.empty() ? name.table : name.text()));
}

std::vector<runner::ResolvedJob> tables_of_shard(Context& context) {
  runner::TableSet found = context.reads_names ? runner::resolve_tables(context.config)
                                               : runner::resolve_lone_table(context.config);
  for (const runner::DiscoveryError& failure : found.errors) {
    context.exit_status.fail(failure.error, failure.misconfigured);
  }
  for (const std::string& warning : found.warnings) {
    log(LogLevel::warning, warning);
  }
  if (found.jobs.empty() && found.errors.empty() && !context.config.roots.empty()) {
    log(LogLevel::warning,
        context.config.roots.front().discovery.root.empty()
            ? "No table was found. Check the catalog, the patterns and --database."
            : "No table was found. Check the root, the patterns and --max-depth.");
  }
  std::erase_if(found.jobs, [](const runner::ResolvedJob& resolved) { return !resolved.in_shard; });
  return std::move(found.jobs);
}

void run_tables(Context& context, std::span<const runner::ResolvedJob> tables, bool together,
                const std::function<void(const TargetGroup&)>& work,
                const std::function<void(std::size_t, const std::string&)>& done) {
  std::vector<std::vector<std::size_t>> groups;
  std::size_t widest = 1;
  for (std::size_t index = 0; index < tables.size(); ++index) {
    if (!together || index == 0 || !tables[index].job.is_same_table(tables[index - 1].job)) {
      groups.emplace_back();
    }
    groups.back().push_back(index);
    widest = std::max(widest, groups.back().size());
  }
  const std::size_t threads = context.config.process.parallel;
  runner::ConnectionPool pool(threads * widest);
  std::vector<std::string> errors(tables.size());
  std::mutex mutex;
  std::vector<bool> is_over(groups.size());
  std::size_t shown = 0;
  for_each_index(groups.size(), threads, [&](std::size_t group) {
    run_group(tables, groups[group], pool, work,
              [&](std::size_t index, const std::exception& failure) {
                context.exit_status.fail(failure);
                errors[index] = failure.what();
              });
    const std::scoped_lock lock(mutex);
    for (is_over[group] = true; shown < groups.size() && is_over[shown]; ++shown) {
      for (const std::size_t index : groups[shown]) {
        done(index, errors[index]);
      }
    }
  });
}

std::vector<OutcomeRow> rows_of(std::vector<engine::Outcome> outcomes, ExitStatus& exit_status,
                                const std::string& target) {
  const std::string place = target.empty() ? "" : std::format("In {}: ", target);
  std::vector<OutcomeRow> rows;
  std::set<std::string> warned;  // The views of one table share most warnings.
  for (engine::Outcome& outcome : outcomes) {
    const engine::Plan& plan = outcome.plan;
    const std::string name = plan.name.text();
    if (!plan.full_because.empty()) {
      log(LogLevel::debug,
          std::format("{}{}: compared in full: {}", place, name, plan.full_because));
    }
    for (const std::string& warning : plan.warnings) {
      if (warned.insert(warning).second) {
        log(LogLevel::warning,
            std::format("{}{}{}", place, warning.contains(name) ? "" : name + ": ", warning));
      }
    }
    if (outcome.status == engine::Status::failed) {
      exit_status.fail(place + outcome.error, outcome.misconfigured);
    }
    OutcomeRow& row = rows.emplace_back(OutcomeRow{.name = plan.name, .error = outcome.error});
    row.result = std::move(outcome);
  }
  return rows;
}

std::vector<OutcomeRow> for_each_outcome(
    Context& context,
    const std::function<std::vector<std::vector<engine::Outcome>>(std::span<const engine::Target>)>&
        work,
    const std::function<void(const OutcomeRow&)>& show, report::AuditLog* audit_log) {
  const auto run = [&](const TargetGroup& group, const auto& tables, auto& results) {
    std::vector<std::vector<engine::Outcome>> all = work(group.targets);
    for (const auto [index, outcomes] : std::views::zip(group.indexes, all)) {
      if (audit_log != nullptr) {
        runner::ResolvedJob table = tables[index];
        table.name = engine::common_name(names_of(outcomes), table.name);
        audit(context, table,
              [&](const auto& subject) { audit_log->record_run(subject, outcomes); });
      }
      results[index] = rows_of(std::move(outcomes), context.exit_status, tables[index].job.target);
    }
  };
  std::vector<OutcomeRow> rows =
      collect_rows<engine::Outcome>(context, /*together=*/true, run, show);
  if (!rows.empty() && context.config.selected_table.empty() &&
      std::ranges::all_of(rows, [](const auto& row) { return row.result.is_gone; })) {
    context.exit_status.fail(
        "No entry's table was found. Check that the lake is mounted, and --location-map.", false);
  }
  return rows;
}

void audit(Context& context, const runner::ResolvedJob& table,
           const std::function<void(const report::AuditLog::Subject&)>& record) {
  try {
    record({table.name, table.job.table.base_path, table.job.target, "command"});
  } catch (const Error& error) {
    context.exit_status.fail(error);
  }
}

}  // namespace metasync::cli
