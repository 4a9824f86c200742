#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/config/config.h"
#include "metasync/engine/sync.h"
#include "terminal.h"

namespace metasync::cli {

enum class ExitCode : std::uint8_t { done, failed, usage, drift };

/// What went wrong in a run. It logs each error once, and chooses the exit code.
class Verdict {
 public:
  void fail(const std::string& error, bool misconfigured);
  void fail(const std::exception& error);
  /// For a failure that is the result itself, and so is not logged.
  void note_failure(bool misconfigured) { (misconfigured ? misconfigured_ : failed_) = true; }
  void note_drift() { drift_ = true; }

  [[nodiscard]] ExitCode exit_code() const;

 private:
  std::set<std::string> logged_;
  bool failed_ = false;
  bool misconfigured_ = false;
  bool drift_ = false;
};

/// What a command is given.
struct Context {
  config::Config config;
  /// The command's own options that were given. A switch is here only if it is on.
  std::map<std::string, std::string, std::less<>> options;
  bool json = false;
  Palette palette;  // For stdout.
  Verdict verdict;
};

/// An option that is no setting.
struct Option {
  std::string_view flag;
  std::string_view placeholder;  // Empty for a switch.
  std::string_view help;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view details;
  std::span<const Option> options;
  /// It reads no catalog, and takes the base path as a plain word.
  bool lake_only = false;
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
extern const Command kDropCommand;
extern const Command kDoctorCommand;

[[nodiscard]] std::span<const Command* const> commands();

inline constexpr Option kVerboseOption{.flag = "verbose", .help = "List everything, however long."};

/// What a command has to say about one catalog table.
template <typename Result>
struct Row {
  catalog::TableName name;  // Either part is empty if it could not be learnt.
  std::string base_path;
  bool skipped = false;
  std::string error;
  Result result{};
};

/// The table's name or, if that is unknown, its base path.
[[nodiscard]] std::string label(const catalog::TableName& name, const std::string& base_path);

/// One connection for each catalog in the config. They are opened on first use, but a bad mode or
/// URL throws ConfigError at once, before any table is touched.
class Catalogs {
 public:
  explicit Catalogs(const config::Config& config);

  [[nodiscard]] catalog::MetaSyncOperations& of(const config::Job& job) const;

 private:
  std::map<const catalog::Endpoint*, std::unique_ptr<catalog::MetaSyncOperations>> open_;
};

/// Calls `work(settings, catalog)` for each table in turn, and hands the rows that it returns to
/// `show` unless the output is JSON. A table that is skipped, or that throws, gives one row.
template <typename Result, typename Work, typename Show>
std::vector<Row<Result>> for_each_table(Context& context, Work work, Show show) {
  const Catalogs catalogs(context.config);
  std::vector<Row<Result>> all;
  for (const config::Job& job : context.config.jobs) {
    std::vector<Row<Result>> rows{{.name = {job.table.database, job.table.table}}};
    rows.front().skipped = !job.enabled;
    try {
      if (job.enabled) {
        rows = work(job.table, catalogs.of(job));
      }
    } catch (const std::exception& error) {
      context.verdict.fail(error);
      rows.front().error = error.what();
    }
    for (Row<Result>& row : rows) {
      row.base_path = job.table.base_path;
      if (!context.json) {
        show(row);
      }
      all.push_back(std::move(row));
    }
  }
  return all;
}

using OutcomeRow = Row<engine::Outcome>;

/// Logs the outcomes' warnings and errors, and makes rows of them.
[[nodiscard]] std::vector<OutcomeRow> report(std::vector<engine::Outcome> outcomes,
                                             Verdict& verdict);

}  // namespace metasync::cli
