#include <algorithm>
#include <filesystem>
#include <format>
#include <set>

#include "command.h"
#include "metasync/config/suggest.h"
#include "metasync/errors.h"
#include "metasync/runner/tables.h"
#include "metasync/text.h"

namespace metasync::cli {
namespace {

/// A table that can't be read goes by its folder, so that its run says what is wrong.
std::string name_of(const runner::ResolvedJob& resolved) {
  return text::lower(
      resolved.name.table.empty()
          ? std::filesystem::path(Location(resolved.job.table.base_path).path()).filename().native()
          : resolved.name.table);
}

std::string escaped(std::string_view text) {
  std::string pattern;
  for (const char letter : text) {
    pattern.append(std::string_view(R"(*?[\:)").contains(letter) ? "\\" : "").push_back(letter);
  }
  return pattern;
}

/// The patterns of --include that find this table and no other.
std::vector<std::string> patterns_for(const config::Job& job) {
  std::vector<std::string> patterns;
  for (const catalog::TableName& entry : job.table.search.entries) {
    patterns.push_back(escaped(entry.text()));
  }
  if (patterns.empty()) {
    const Location table(job.table.base_path);
    patterns.push_back("./" + escaped(Location(job.discovery.root).path_to(table).value_or("")));
  }
  return patterns;
}

/// So that a catalog is asked only for the entries of about that name.
config::Config narrowed_to(const std::string& wanted, config::Config config) {
  const std::string name = (wanted.contains('.') ? "" : "*.") + escaped(wanted);
  for (config::Job& root : config.roots) {
    if (root.discovery.root.empty() && root.discovery.include.empty()) {
      root.discovery.include = {name};
      for (const std::string_view suffix : source::kViewSuffixes) {
        root.discovery.include.push_back(name + std::string(suffix));
      }
    }
  }
  return config;
}

[[noreturn]] void none_is_named(const std::string& wanted, const runner::TableSet& found) {
  if (!found.errors.empty()) {
    throw LakeError(
        std::format("No table named {:?} was found. {}", wanted, found.errors.front().error));
  }
  if (found.jobs.empty()) {
    throw ConfigError(
        std::format("No table named {:?} was found. Check --table and --database.", wanted));
  }
  std::vector<std::string> names(found.jobs.size());
  std::ranges::transform(found.jobs, names.begin(), name_of);
  throw ConfigError(std::format(
      "Among many tables --table selects, and none is named {:?}.{} To rename one, pick it with "
      "--base-path.",
      wanted, config::did_you_mean(wanted, names)));
}

}  // namespace

void select_tables(config::Config& config) {
  if (config.selected_table.empty()) {
    return;
  }
  const std::string wanted = text::lower(config.selected_table);
  const runner::TableSet found = runner::resolve_tables(narrowed_to(wanted, config));
  std::vector<const runner::ResolvedJob*> chosen;
  std::set<std::string> paths;
  for (const runner::ResolvedJob& resolved : found.jobs) {
    const std::string name = name_of(resolved);
    const auto is_wanted = [&](const catalog::TableName& one) {
      return one.table == wanted || one.text() == wanted;
    };
    if (is_wanted({text::lower(resolved.name.database), name}) ||
        std::ranges::any_of(resolved.job.table.search.entries, is_wanted)) {
      chosen.push_back(&resolved);
      paths.insert(resolved.job.table.base_path);
    }
  }
  if (chosen.empty()) {
    none_is_named(config.selected_table, found);
  }
  for (const runner::ResolvedJob* resolved : chosen) {
    // The run would not see the other table.
    if (resolved->conflict && !paths.contains(resolved->conflict->other_path)) {
      throw ConfigError(runner::describe(*resolved, *resolved->conflict));
    }
  }
  std::erase_if(config.jobs,
                [&](const config::Job& job) { return !paths.contains(job.table.base_path); });
  for (config::Job& root : config.roots) {
    root.discovery.include.clear();
    for (const runner::ResolvedJob* resolved : chosen) {
      if (resolved->job.entry == root.entry) {
        root.discovery.include.append_range(patterns_for(resolved->job));
      }
    }
  }
  std::erase_if(config.roots,
                [](const config::Job& root) { return root.discovery.include.empty(); });
}

}  // namespace metasync::cli
