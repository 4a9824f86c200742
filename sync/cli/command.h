#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/config/config.h"
#include "metasync/engine/sync.h"
#include "metasync/runner/connection_pool.h"
#include "metasync/runner/tables.h"
#include "metasync/safe_text.h"
#include "report/audit_log.h"
#include "terminal.h"

namespace metasync::cli {

enum class ExitCode : std::uint8_t { done, failed, usage, drift };

/// What went wrong in a run. It logs each error once, and chooses the exit code.
/// `fail` is safe to call from several threads.
class ExitStatus {
 public:
  void fail(const std::string& error, bool misconfigured);
  void fail(const std::exception& error);
  /// For a failure that is the result itself, and so is not logged.
  void note_failure(bool misconfigured) { (misconfigured ? misconfigured_ : failed_) = true; }
  void note_drift() { drift_ = true; }

  [[nodiscard]] ExitCode exit_code() const;

 private:
  std::mutex mutex_;
  std::set<std::string> logged_;
  bool failed_ = false;
  bool misconfigured_ = false;
  bool drift_ = false;
};

/// What a command is given.
struct Context {
  config::Sources sources;
  config::Config config;
  /// The command's own options that were given. A switch is here only if it is on.
  std::map<std::string, std::string, std::less<>> options;
  bool json = false;
  Palette palette;  // For stdout.
  ExitStatus exit_status;
  bool reads_names = true;  // If not, the tables are not opened before their runs.
};

/// An option that is no setting.
struct Option {
  std::string_view flag;
  std::string_view placeholder;  // Empty for a switch.
  std::string_view help;
};

struct Example {
  std::string_view purpose;
  std::string_view arguments;  // After the command's name.
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view details;
  std::array<Example, 2> examples;
  /// The flags that --help lists besides `options`, with spaces between them and no dashes.
  std::string_view usual_flags;
  std::span<const Option> options;
  /// If set, it reads no catalog, and takes the value of this flag as a plain word.
  std::string_view path_flag;
  /// Its help has the service's settings.
  bool serves = false;
  /// It can work from a table's name alone.
  bool base_path_optional = false;
  /// It can work with no table at all.
  bool table_optional = false;
  void (*run)(Context&) = nullptr;
};

// To add a command, define it in commands/, declare it here, and list it in commands().
extern const Command kSyncCommand;
extern const Command kPlanCommand;
extern const Command kVerifyCommand;
extern const Command kInspectCommand;
extern const Command kStatusCommand;
extern const Command kWaitCommand;
extern const Command kDiscoverCommand;
extern const Command kDropCommand;
extern const Command kServeCommand;
extern const Command kCollectCommand;
extern const Command kDoctorCommand;

[[nodiscard]] std::span<const Command* const> commands();

inline constexpr Option kVerboseOption{.flag = "verbose", .help = "List everything, however long."};

/// What a command has to say about one catalog table.
template <typename Result>
struct Row {
  catalog::TableName name;  // Either part is empty if it could not be learnt.
  std::string base_path;
  std::string target;  // The catalog's name, if there are several.
  bool skipped = false;
  std::string error;
  Result result{};
};

/// The table's name or, if that is unknown, its base path.
[[nodiscard]] std::string label(const catalog::TableName& name, const std::string& base_path);

template <typename Result>
[[nodiscard]] std::string label(const Row<Result>& row) {
  return label(row.name, row.base_path) +
         (row.target.empty() ? "" : " in " + printable(row.target));
}

/// The tables of this process's shard. Folders that could not be searched go into the exit status.
[[nodiscard]] std::vector<runner::ResolvedJob> tables_of_shard(Context& context);

/// Tables, by their place in a list, with a connection to the catalog of each.
struct TargetGroup {
  std::vector<std::size_t> indexes;
  std::vector<engine::Target> targets;
};

/// Runs `work` for each enabled table, several at once, and calls `done` for every table in turn,
/// with the error that stopped it or "". With `together`, a group has all of one table's catalogs.
void run_tables(Context& context, std::span<const runner::ResolvedJob> tables, bool together,
                const std::function<void(const TargetGroup&)>& work,
                const std::function<void(std::size_t, const std::string&)>& done);

/// Calls `work(group, tables, results)`, which puts rows in `results`, and hands them to `show` in
/// order, unless the output is JSON. A table that is skipped, or that throws, gives one row.
template <typename Result, typename Work, typename Show>
std::vector<Row<Result>> collect_rows(Context& context, bool together, Work work, Show show) {
  runner::check_endpoints(context.config);
  const std::vector<runner::ResolvedJob> tables = tables_of_shard(context);
  std::vector<std::vector<Row<Result>>> results(tables.size());
  std::vector<Row<Result>> all;
  const auto run = [&](const TargetGroup& group) { work(group, tables, results); };
  run_tables(context, tables, together, run, [&](std::size_t index, const std::string& error) {
    const runner::ResolvedJob& table = tables[index];
    if (results[index].empty()) {
      results[index].push_back({.name = table.name, .skipped = !table.job.enabled, .error = error});
    }
    for (Row<Result>& row : results[index]) {
      row.base_path = table.job.table.base_path;
      row.target = table.job.target;
      if (!context.json) {
        show(row);
      }
      all.push_back(std::move(row));
    }
  });
  return all;
}

/// The rows that `work(settings, catalog)` returns for each table and each of its catalogs.
template <typename Result, typename Work, typename Show>
std::vector<Row<Result>> for_each_table(Context& context, Work work, Show show) {
  const auto run = [&](const TargetGroup& group, const auto& /*tables*/, auto& results) {
    const engine::Target& target = group.targets.front();
    results[group.indexes.front()] = work(*target.settings, *target.catalog);
  };
  return collect_rows<Result>(context, /*together=*/false, run, show);
}

using OutcomeRow = Row<engine::Outcome>;

/// Logs the outcomes' warnings and errors, and makes rows of them.
[[nodiscard]] std::vector<OutcomeRow> rows_of(std::vector<engine::Outcome> outcomes,
                                              ExitStatus& exit_status,
                                              const std::string& target = "");

/// The same for engine::sync_targets and its like, which take a table's catalogs together. With an
/// `audit_log`, what they wrote is recorded there.
std::vector<OutcomeRow> for_each_outcome(
    Context& context,
    const std::function<std::vector<std::vector<engine::Outcome>>(std::span<const engine::Target>)>&
        work,
    const std::function<void(const OutcomeRow&)>& show, report::AuditLog* audit_log = nullptr);

/// Has `record` write a line about the table. A failure goes into the exit status.
void audit(Context& context, const runner::ResolvedJob& table,
           const std::function<void(const report::AuditLog::Subject&)>& record);

/// Narrows the jobs and roots to the tables that `config.selected_table` names, if it is given.
/// It reads the lake. Throws ConfigError if there is no such table, or another maps to its name.
void select_tables(config::Config& config);

}  // namespace metasync::cli
