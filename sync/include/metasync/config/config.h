#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/connect.h"
#include "metasync/config/service.h"
#include "metasync/config/settings.h"
#include "metasync/engine/settings.h"
#include "metasync/lake/stores.h"
#include "metasync/system.h"

namespace metasync::config {

/// An environment variable's value, or "" if it is not set.
using Variables = std::function<std::string(const std::string& name)>;

/// A setting's flag as it was typed. A bare switch has the value "true".
struct Flag {
  const Setting* setting = nullptr;
  std::string value;
};

/// Where settings come from. Each source beats those below it, and all beat hive-site.xml.
struct Sources {
  std::vector<Flag> flags;
  std::vector<std::string> hoodie_conf;  // Each is "key=value".
  Variables variables = process_variable;
  /// The variables that are set, even if they are empty or misspelt.
  std::function<std::vector<std::string>()> variable_names = process_variable_names;
  std::string file;  // YAML or Java properties. Empty if there is none.
  /// Whether to read hive-site.xml.
  bool hive_site = true;
};

struct GivenSettings;

/// One table, or root, and one catalog that it goes to. Those for its other catalogs follow it.
struct Job {
  engine::TableSettings table;
  /// Never null. Jobs with the same catalog settings share one object.
  std::shared_ptr<const catalog::Endpoint> endpoint;
  /// Takes the place of `endpoint` for a Delta table, if the catalog keeps the formats apart.
  std::shared_ptr<const catalog::Endpoint> delta_endpoint;
  bool enabled = true;
  Discovery discovery;  // It does not search, for a table that is listed.
  Schedule schedule;
  /// The catalog's name in output. Empty if the table goes to only one.
  std::string target;
  std::size_t entry = 0;  // Which of the config's tables and roots it is for.
  /// The settings that it was made from, for tables_yaml.
  std::shared_ptr<const GivenSettings> given;

  [[nodiscard]] bool is_same_table(const Job& other) const {
    return entry == other.entry && table.base_path == other.table.base_path;
  }
};

enum class LogLevel : std::uint8_t { debug, info, warning, error };

/// What holds for the whole process.
struct Process {
  LogLevel log_level = LogLevel::info;
  bool json_log = false;
  std::string audit_log;  // Empty: none is kept.
  std::size_t parallel = 4;
  Shard shard;
  ServiceSettings service;
  lake::StoreSettings stores;
};

struct Config {
  /// The listed tables. With no `tables:` and no root there is one, whose base path may be empty.
  std::vector<Job> jobs;
  /// For each root or search of a catalog, the settings of the tables that it finds.
  std::vector<Job> roots;
  Process process;
  /// What --table gave where there are many tables: the name of those to work on. It takes the lake
  /// to tell which they are, so the jobs and roots are still all of them.
  std::string selected_table;
  /// What was given and has no effect, or is unwise. Each is listed once.
  std::vector<std::string> notices;
  std::vector<std::string> warnings;  // What was asked for and is missing.

  /// The jobs, and then the roots.
  [[nodiscard]] std::vector<const Job*> all_jobs() const;
  [[nodiscard]] bool has_one_table() const {
    return roots.empty() && jobs.front().is_same_table(jobs.back());
  }
};

/// Throws ConfigError, naming the flag, the variable, or the file and line. No message or notice
/// holds a password.
[[nodiscard]] Config load(const Sources& sources);

/// A file that a setting names, read as a config file is. Throws ConfigError.
[[nodiscard]] std::string read_text_file(const std::string& path);

/// A config file that lists these tables with all the settings that they were given, less the
/// secrets, which its opening comment names.
[[nodiscard]] std::string tables_yaml(std::span<const Job> jobs);

}  // namespace metasync::config
