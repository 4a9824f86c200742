#include "metasync/engine/wait.h"

#include <algorithm>
#include <array>
#include <format>
#include <thread>

#include "command.h"
#include "json.h"
#include "metasync/backoff.h"
#include "metasync/engine/names.h"
#include "metasync/errors.h"

namespace metasync::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using WaitRow = Row<std::optional<std::string>>;

constexpr std::array kOptions{
    Option{.flag = "commit",
           .placeholder = "COMMIT",
           .help = "Hudi's instant time, or Delta's version. Default: the table's newest."},
    Option{.flag = "timeout",
           .placeholder = "TIME",
           .help = "How long to wait. 0 looks once. Default: 10m."}};

/// So that a catalog that hangs can't hold the command long past its timeout. We retry by
/// ourselves.
void shorten_calls(config::Config& config, std::chrono::milliseconds timeout) {
  const std::chrono::milliseconds longest = std::max<std::chrono::milliseconds>(timeout / 4, 10s);
  std::map<std::shared_ptr<const catalog::Endpoint>, std::shared_ptr<catalog::Endpoint>> copies;
  for (std::vector<config::Job>* jobs : {&config.jobs, &config.roots}) {
    for (config::Job& job : *jobs) {
      std::shared_ptr<catalog::Endpoint>& copy = copies[job.endpoint];
      if (!copy) {
        copy = std::make_shared<catalog::Endpoint>(*job.endpoint);
        copy->call_timeout = std::min(copy->call_timeout, longest);
        copy->retries = 0;
      }
      job.endpoint = copy;
    }
  }
}

/// Why the commit had not arrived by the deadline, or "". A table or a catalog that can't be read
/// may yet come back.
std::string wait_until(Clock::time_point deadline, engine::CommitWait& wait,
                       const engine::Target& target) {
  for (int looks = 1;; ++looks) {
    std::string why_not;
    try {
      why_not = wait.check(*target.settings, *target.catalog);
    } catch (const ConfigError&) {
      throw;
    } catch (const Error& error) {
      why_not = error.what();
    }
    if (why_not.empty() || Clock::now() >= deadline) {
      return why_not;
    }
    std::this_thread::sleep_until(std::min(deadline, Clock::now() + backoff(looks, 2s, 100ms)));
  }
}

/// A table that a search is to find may not be there yet, as before its first load.
void select_when_found(config::Config& config, Clock::time_point deadline) {
  for (int looks = 1;; ++looks) {
    try {
      select_tables(config);
      return;
    } catch (const Error& error) {
      if (config.roots.empty()) {
        throw;
      }
      if (Clock::now() >= deadline) {
        throw Error(std::format("Gave up on {:?}. {}", config.selected_table, error.what()));
      }
    }
    std::this_thread::sleep_until(std::min(deadline, Clock::now() + backoff(looks, 10s, 200ms)));
  }
}

void run(Context& context) {
  const auto commit = context.options.find("commit");
  const engine::CommitWait asked(commit == context.options.end() ? std::nullopt
                                                                 : std::optional(commit->second));
  const std::string& limit = context.options.try_emplace("timeout", "10m").first->second;
  const auto timeout = SettingValue{.text = limit, .origin = "--timeout"}.duration();
  const Clock::time_point deadline = Clock::now() + timeout;
  shorten_calls(context.config, timeout);
  select_when_found(context.config, deadline);

  const auto work = [&](const TargetGroup& group, const auto& tables, auto& results) {
    const runner::ResolvedJob& table = tables[group.indexes.front()];
    engine::CommitWait wait = asked;
    const std::string why_not = wait_until(deadline, wait, group.targets.front());
    WaitRow row{.name = engine::common_name(wait.entries(), table.name), .result = wait.commit()};
    if (!why_not.empty()) {
      row.error = std::format("Gave up on {} after {}. {}",
                              label(row.name, table.job.table.base_path), limit, why_not);
      context.exit_status.fail(row.error, /*misconfigured=*/false);
    }
    results[group.indexes.front()].push_back(std::move(row));
  };
  const auto rows = collect_rows<std::optional<std::string>>(
      context, /*together=*/false, work, [](const WaitRow& row) {
        const std::string state =
            row.result ? *row.result + " is in the catalog" : "in the catalog, with no commit";
        const std::string_view other = row.skipped ? "skipped" : "failed";
        print(
            std::format("{}: {}\n", label(row), row.skipped || !row.error.empty() ? other : state));
      });
  if (std::ranges::all_of(rows, &WaitRow::skipped)) {
    context.exit_status.fail("There is no table to wait for. Check the config.", false);
  }
  if (context.json) {
    print(wait_json(rows));
  }
}

}  // namespace

const Command kWaitCommand{
    .name = "wait",
    .summary = "Wait until a commit is in the catalog.",
    .details =
        "It writes nothing, and exits with 1 after --timeout. Put it before a job's readers.",
    .examples = {{{"Wait for a table's newest commit.",
                   "--base-path /lake/trips --metastore-uris thrift://hms:9083"},
                  {"Wait a minute for one commit of a table that is known by its name.",
                   "--from-catalog --table sales.trips --commit 20260101120000000 --timeout 1m"}}},
    .usual_flags = "base-path from-catalog config metastore-uris jdbc-url database table json",
    .options = kOptions,
    .run = run};

}  // namespace metasync::cli
