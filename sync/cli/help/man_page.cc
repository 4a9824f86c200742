#include <format>

#include <boost/algorithm/string/replace.hpp>

#include "arguments.h"
#include "help/topics.h"
#include "metasync/config/settings.h"

namespace metasync::cli {
namespace {

constexpr std::string_view kOpening = R"(.TH METASYNC 1 "" "metasync )" METASYNC_VERSION R"("
.nh
.ad l
.SH NAME
metasync \- keep a Hive Metastore true to Apache Hudi and Delta Lake tables
.SH SYNOPSIS
.nf
\fBmetasync sync \-\-base\-path\fR \fIPATH\fR \fB\-\-metastore\-uris\fR \fIURIS\fR
\fBmetasync\fR \fICOMMAND\fR [\fIOPTION\fR]...
.fi
.SH DESCRIPTION
metasync reads a table's timeline, compares it with the catalog, and applies new columns,
partitions, comments and the last synced commit. It never writes to the lake.
.PP
With options and no command, the command is \fBsync\fR, so a HiveSyncTool command line works as it
is. Results go to stdout, and logs to stderr.
)";

constexpr std::string_view kSettingsOpening = R"(.SH SETTINGS
Under each setting are its name in YAML and its key. Its environment variable is METASYNC_ and that
name in upper case. Flags beat \fB\-\-hoodie\-conf\fR, which beats the environment, which beats
\fB\-\-config\fR.
A switch also takes \fB=false\fR.
)";

constexpr std::string_view kClosing = R"(.SH ENVIRONMENT
.TP
.B HIVE_CONF_DIR
The folder of hive\-site.xml, which is read for the connection.
.TP
.B HADOOP_CONF_DIR
The folder of core\-site.xml and hdfs\-site.xml, which are read for storage.
.TP
.B HADOOP_USER_NAME
The owner of new entries.
.TP
.B METASYNC_MODULE_PATH
The folder of the modules, if it is not lib/metasync beside the program's folder.
.TP
.B NO_COLOR
Turns colour off.
.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
A table failed, or its plan was refused.
.TP
.B 2
The command line or a setting is wrong.
.TP
.B 3
\fBverify\fR found drift.
.SH SEE ALSO
The manual and example configs, in share/doc/metasync beside the program's folder.
)";

/// Text that roff prints as it is, so that a flag or a path can be copied from the page.
std::string roff(std::string_view text) {
  std::string escaped(text);
  boost::replace_all(escaped, "\\", R"(\e)");  // First, since the others add backslashes.
  boost::replace_all(escaped, "-", R"(\-)");
  boost::replace_all(escaped, "'", R"(\(aq)");
  boost::replace_all(escaped, "`", R"(\(ga)");
  boost::replace_all(escaped, "\n", " ");
  return text.starts_with('.') ? R"(\&)" + escaped : escaped;
}

std::string item(std::string_view term, std::string_view placeholder, std::string_view text) {
  const std::string value =
      placeholder.empty() ? "" : std::format(R"( \fI{}\fR)", roff(placeholder));
  return std::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(term), value, roff(text));
}

std::string items(std::span<const Option> options) {
  std::string text;
  for (const Option& option : options) {
    text += item(std::format("--{}", option.flag), option.placeholder, option.help);
  }
  return text;
}

std::string indented(const std::string& text) {
  return text.empty() ? "" : std::format(".RS\n{}.RE\n", text);
}

std::string commands_section() {
  std::string section = ".SH COMMANDS\n";
  for (const Command* command : commands()) {
    section += item(command->name, command->path_flag.empty() ? "" : "PATH",
                    std::format("{} {}", command->summary, command->details));
    std::string examples;
    for (const Example& example : command->examples) {
      examples += item(std::format("metasync {} {}", command->name, example.arguments), "",
                       example.purpose);
    }
    section += indented(items(command->options) + examples);
  }
  std::string others;
  for (const Topic& topic : topics()) {
    others += item(topic.name, "", topic.summary);
  }
  return section + item("help", "TOPIC", "Print a command's options, or one of these.") +
         indented(others);
}

std::string setting_item(const config::Setting& setting) {
  const std::string term =
      setting.flag.empty() ? std::string(setting.name) : std::format("--{}", setting.flag);
  return item(term, config::placeholder(setting), config::describe(setting)) +
         std::format(".br\n\\fI{}\\fR, \\fI{}\\fR\n", roff(setting.name), roff(setting.key));
}

std::string settings_section() {
  std::string section(kSettingsOpening);
  for (const auto& [title, settings] : config::sections()) {
    section += std::format(".SS {}\n", roff(title));
    for (const config::Setting* setting : settings) {
      section += setting_item(*setting);
    }
  }
  return section;
}

}  // namespace

std::string man_page() {
  return std::format("{}{}.SH OPTIONS\nEvery command takes these.\n{}{}{}", kOpening,
                     commands_section(), items(common_options()), settings_section(), kClosing);
}

}  // namespace metasync::cli
