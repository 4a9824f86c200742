#include "metasync/collect/collect.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <format>
#include <set>
#include <system_error>
#include <tuple>

#include <poll.h>
#include <unistd.h>

#include "command.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::cli {
namespace {

// The first two hide the settings of those names, so that a sync's config narrows no export.
constexpr auto kOptions = std::to_array<Option>({
    {.flag = "database", .placeholder = "NAME", .help = "Export only this database."},
    {.flag = "table",
     .placeholder = "NAME",
     .help = "Export only this table. A Hudi table's name takes in its _ro and _rt views."},
    {.flag = "hudi-only", .help = "Leave out the tables and views that are not Hudi's."},
    {.flag = "no-partitions", .help = "Leave out the partitions."},
    {.flag = "lake",
     .help = "Add each table's history: Hudi's active timeline, or Delta's last 100 commits."},
    {.flag = "archived", .help = "As --lake, with all the history that the lake still has."},
});

/// The reader has had enough, as `head` does.
class PipeClosed : public collect::OutputFailed {
 public:
  using OutputFailed::OutputFailed;
};

/// Not by `print`, which goes on after a failure.
void write_lines(std::string_view lines) {
  while (!lines.empty()) {
    const ssize_t written = ::write(STDOUT_FILENO, lines.data(), lines.size());
    if (written >= 0) {
      lines.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd out{.fd = STDOUT_FILENO, .events = POLLOUT};
      ::poll(&out, 1, -1);
    } else if (errno == EPIPE) {
      throw PipeClosed("The pipe is closed.");
    } else if (errno != EINTR) {
      throw collect::OutputFailed(std::format("The export could not be written to stdout: {}.",
                                              std::generic_category().message(errno)));
    }
  }
}

std::string name_given(const Context& context, std::string_view flag) {
  const auto found = context.options.find(flag);
  if (found == context.options.end()) {
    return "";
  }
  if (text::trim(found->second).empty()) {
    throw ConfigError(std::format("--{} is empty. Give a name, or leave it out for all.", flag));
  }
  return text::lower(text::trim(found->second));
}

collect::Request request_of(const Context& context) {
  for (const config::Flag& flag : context.sources.flags) {
    if (flag.setting->name == "base_path") {
      throw ConfigError(
          "collect finds tables in the catalog, and takes no --base-path. Narrow it with "
          "--database and --table.");
    }
  }
  collect::Request request{.database = name_given(context, "database"),
                           .table = name_given(context, "table"),
                           .hudi_only = context.options.contains("hudi-only"),
                           .partitions = !context.options.contains("no-partitions"),
                           .version = METASYNC_VERSION};
  if (context.options.contains("archived")) {
    request.history = collect::History::archived;
  } else if (context.options.contains("lake")) {
    request.history = collect::History::active;
  }
  std::set<std::pair<std::string, std::string>> known;
  for (const config::Job* job : context.config.all_jobs()) {
    for (const engine::LocationAlias& alias : job->table.location_map) {
      if (known.emplace(alias.read, alias.registered).second) {
        request.location_map.push_back(alias);
      }
    }
  }
  return request;
}

const catalog::Endpoint& only_catalog(const config::Config& config) {
  const std::vector<const config::Job*> jobs = config.all_jobs();
  const catalog::Endpoint& first = *jobs.front()->endpoint;
  if (std::ranges::all_of(jobs, [&](const config::Job* job) {
        return catalog::identity_of(*job->endpoint) == catalog::identity_of(first) &&
               job->endpoint->glue.access_key ==
                   first.glue.access_key;  // The key may be another account's.
      })) {
    return first;
  }
  std::vector<std::string> names;
  for (const config::Job* job : jobs) {
    if (!job->target.empty() && !std::ranges::contains(names, job->target)) {
      names.push_back(job->target);
    }
  }
  throw ConfigError(std::format(
      "collect exports one catalog a run, and the settings have several. {}",
      names.size() > 1 ? std::format("Pick one with --targets: {}.", text::join(names, ", "))
                       : "Give its address, such as --metastore-uris, in place of the file."));
}

void run(Context& context) {
  context.json = false;  // It is JSON Lines either way, which a report of failure would spoil.
  collect::Request request = request_of(context);
  const catalog::Endpoint& endpoint = only_catalog(context.config);
  request.back_end = catalog::mode_of(endpoint);
  const auto fail = [&](const std::string& message) {
    context.exit_status.fail(message, /*misconfigured=*/false);
  };
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  try {
    collect::export_catalog(*catalog::connect(endpoint), request,
                            {.write = write_lines, .fail = fail});
  } catch (const PipeClosed&) {
    return;
  }
}

}  // namespace

const Command kCollectCommand{
    .name = "collect",
    .summary = "Export the catalog's databases, tables and partitions as JSON Lines.",
    .details = "It writes nothing to the catalog. collect.schema.json describes the records.",
    .examples = {{{"Export the whole catalog.",
                   "--metastore-uris thrift://hms:9083 > catalog.jsonl"},
                  {"Export one database, with each table's history.",
                   "--metastore-uris thrift://hms:9083 --database sales --lake"}}},
    .usual_flags = "config metastore-uris jdbc-url",
    .options = kOptions,
    .table_optional = true,
    .run = run};

}  // namespace metasync::cli
