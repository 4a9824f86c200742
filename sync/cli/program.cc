#include "program.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <utility>

#include <unistd.h>

#include "arguments.h"
#include "command.h"
#include "flag_use.h"
#include "help/topics.h"
#include "help/usage.h"
#include "json.h"
#include "log.h"
#include "metasync/config/suggest.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::cli {
namespace {

const Command& find_command(const std::string& name) {
  std::vector<std::string> names;
  for (const Command* command : commands()) {
    if (command->name == name) {
      return *command;
    }
    names.emplace_back(command->name);
  }
  const std::string hint = config::did_you_mean(name, names);
  throw ConfigError(std::format("There is no command {}.{}", config::quote_key(name),
                                hint.empty() ? " See `metasync --help`." : hint));
}

/// Whether JSON was asked for, as far as can be told from a command line that may not parse.
bool asks_for_json(const std::vector<std::string>& words) {
  bool json = false;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string word = text::lower(words[at]);
    const std::string next = at + 1 < words.size() ? text::lower(words[at + 1]) : "";
    json = json || (word == "--json" && next != "false") || word == "--json=true" ||
           word == "--format=json" || (word == "--format" && next == "json");
  }
  return json;
}

std::string help_on(const std::vector<std::string>& words) {
  if (words.empty()) {
    return program_help();
  }
  const auto topic = std::ranges::find(topics(), words.front(), &Topic::name);
  return topic == topics().end() ? short_help(find_command(words.front())) : topic->text();
}

void require_base_path(const Command& command, const config::Config& config) {
  if (!config.roots.empty()) {
    return;
  }
  if (command.path_flag == "root") {
    throw ConfigError(std::format("{} needs the PATH of a folder to search.", command.name));
  }
  const engine::TableSettings& table = config.jobs.front().table;
  if (!table.base_path.empty() || command.table_optional ||
      (command.base_path_optional && !table.table.empty())) {
    return;
  }
  throw ConfigError(std::format("{} needs a table. Give {}{}, or --config FILE with a base path.",
                                command.name,
                                command.path_flag.empty() ? "--base-path PATH" : "its PATH",
                                command.base_path_optional ? ", --table NAME" : ""));
}

/// If this install carries its own libraries, has Cyrus SASL take its plugins from among them, for
/// Kerberos with Kafka. It sets a variable, so call it before any thread starts.
void use_bundled_sasl_plugins() {
  std::error_code error;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
  const std::filesystem::path plugins =
      program.parent_path().parent_path() / "lib/metasync/bundled/sasl2";
  if (!error && std::filesystem::is_directory(plugins, error)) {
    setenv("SASL_PATH", plugins.c_str(), /*replace=*/0);  // NOLINT(concurrency-mt-unsafe)
  }
}

void dispatch(std::vector<std::string> words, Context& context) {
  if (words.empty()) {
    throw ConfigError("Give a command, such as `metasync sync`. See `metasync --help`.");
  }
  const bool named = !words.front().starts_with('-');
  const std::string name = named ? words.front() : "sync";
  words.erase(words.begin(), words.begin() + (named ? 1 : 0));
  if (name == "help") {
    print(help_on(words));
    return;
  }
  const Command& command = name == "version" ? kSyncCommand : find_command(name);
  Arguments arguments = parse_arguments(command, words);
  if (name == "version" || arguments.options.contains("version")) {
    print(context.json ? version_json(METASYNC_VERSION) : "metasync " METASYNC_VERSION "\n");
    return;
  }
  if (arguments.options.contains("help-all")) {
    print(full_help(command));
    return;
  }
  if (arguments.options.contains("help")) {
    print(named ? short_help(command) : program_help());
    return;
  }
  if (command.serves) {
    use_bundled_sasl_plugins();
  }
  context.options = std::move(arguments.options);
  context.sources = std::move(arguments.sources);
  context.config = config::load(context.sources);
  const config::Process& process = context.config.process;
  start_log(process.log_level, process.json_log || (command.serves && context.json));
  refuse_unused(context.sources.flags, command);
  lake::configure_stores(process.stores);
  log_notices(context.config);
  require_base_path(command, context.config);
  // The one takes its tables from the catalog, and the other waits for its table to appear.
  if (&command != &kCollectCommand && &command != &kWaitCommand) {
    select_tables(context.config);
  }
  command.run(context);
}

}  // namespace

int run(std::vector<std::string> words) {
  start_log(LogLevel::info, /*as_json=*/false);
  const lake::StoresInUse stores;
  Context context{.json = asks_for_json(words), .palette = Palette::of(STDOUT_FILENO)};
  try {
    dispatch(std::move(words), context);
  } catch (const std::exception& error) {
    context.exit_status.fail(error);
    if (context.json) {
      print(error_json(error.what()));
    }
  }
  if (std::ferror(stdout) != 0) {
    context.exit_status.fail("The result could not be written to stdout.", false);
  }
  return std::to_underlying(context.exit_status.exit_code());
}

}  // namespace metasync::cli
