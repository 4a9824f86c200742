#include "help/usage.h"

#include <algorithm>
#include <format>
#include <sstream>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/value_semantic.hpp>

#include "arguments.h"
#include "flag_use.h"
#include "metasync/config/settings.h"
#include "metasync/text.h"

namespace metasync::cli {
namespace {

namespace po = boost::program_options;

constexpr unsigned kLineLength = 100;

bool is_listed(const config::Setting& setting, const Command& command) {
  return !setting.flag.empty() && is_of_use(setting, command);
}

void add_help(po::options_description& section, std::string_view flag, std::string_view placeholder,
              const std::string& help) {
  const std::string name(flag);
  if (placeholder.empty()) {
    section.add_options()(name.c_str(), help.c_str());
  } else {
    section.add_options()(
        name.c_str(), po::value<std::string>()->value_name(std::string(placeholder)), help.c_str());
  }
}

po::options_description section_of(std::span<const Option> options) {
  po::options_description section("Options", kLineLength);
  for (const Option& option : options) {
    add_help(section, option.flag, option.placeholder, std::string(option.help));
  }
  return section;
}

std::string help_text(const Command& command, const po::options_description& options,
                      std::string_view closing) {
  std::ostringstream help;
  help << std::format("Usage: metasync {}{} [OPTION]...\n\n{}\n{}\n\nExamples:\n", command.name,
                      command.path_flag.empty() ? "" : " PATH", command.summary, command.details);
  for (const Example& example : command.examples) {
    help << std::format("  # {}\n  metasync {} {}\n", example.purpose, command.name,
                        example.arguments);
  }
  help << '\n' << options << '\n' << closing << '\n';
  return help.str();
}

}  // namespace

std::vector<Option> all_options(const Command& command) {
  std::vector<Option> options = options_of(command);
  for (const config::Setting& setting : config::settings()) {
    if (is_listed(setting, command)) {
      options.push_back({.flag = setting.flag,
                         .placeholder = config::placeholder(setting),
                         .help = setting.help});
    }
  }
  return options;
}

std::vector<Option> usual_options(const Command& command) {
  const std::vector<Option> all = all_options(command);
  std::vector<Option> options;
  for (const std::string& flag : text::split_list(command.usual_flags, ' ')) {
    std::ranges::copy_if(all, std::back_inserter(options),
                         [&](const Option& option) { return option.flag == flag; });
  }
  options.append_range(command.options);
  options.push_back(kHelpAllOption);
  return options;
}

std::string program_help() {
  std::vector<std::vector<std::string>> rows;
  for (const Command* command : commands()) {
    rows.push_back({std::string(command->name), std::string(command->summary)});
  }
  return std::format(R"(metasync keeps a Hive Metastore true to Apache Hudi and Delta Lake tables.

Usage: metasync sync --base-path PATH --metastore-uris thrift://HOST:9083
       metasync COMMAND [OPTION]...

Commands:
{}
With options and no command, the command is sync, so a HiveSyncTool command line works as it is.
`metasync COMMAND --help` shows examples and the usual options, and --help-all shows every option.
`metasync help settings` lists every key and variable, and `metasync version` prints the version.
`metasync help man`, `help bash` and `help zsh` print the man page and the completion scripts.

Exit codes: 0 done, 1 failed, 2 usage or config, 3 drift.
)",
                     align(rows, "  "));
}

std::string short_help(const Command& command) {
  std::vector<Option> options = usual_options(command);
  for (Option& option : options) {
    if (const std::size_t end = option.help.find(". "); end != std::string_view::npos) {
      option.help = option.help.substr(0, end + 1);
    }
  }
  return help_text(command, section_of(options), "Any setting can also go in the --config file.");
}

std::string full_help(const Command& command) {
  po::options_description all = section_of(options_of(command));
  for (const auto& [title, settings] : config::sections()) {
    po::options_description section(std::string(title), kLineLength);
    for (const config::Setting* setting : settings) {
      if (is_listed(*setting, command)) {
        add_help(section, setting->flag, config::placeholder(*setting), config::describe(*setting));
      }
    }
    if (!section.options().empty()) {
      all.add(section);
    }
  }
  return help_text(command, all, "A switch also takes =false.");
}

}  // namespace metasync::cli
