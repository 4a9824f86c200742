// Jobs as a config file again. It goes by the settings table, so that no setting is left behind.

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <set>

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/stlemitter.h>

#include "layer.h"
#include "metasync/config/config.h"
#include "metasync/safe_text.h"
#include "metasync/text.h"

namespace metasync::config {
namespace {

/// A value that is fit to print.
struct Printed {
  std::string text;
  catalog::Properties pairs;

  auto operator<=>(const Printed&) const = default;
};

using Entry = std::set<std::pair<SettingKey, Printed>>;

/// The list of tables, their names and their modes take the place of these.
bool is_replaced(const Setting& setting) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"base_path", "database", "table", "enabled", "create", "targets", "sync_tool_classes"});
  return setting.group == Group::discovery || setting.has_scope(catalog::Setting::Scope::name) ||
         std::ranges::contains(kNames, setting.name);
}

/// Adds to `secrets` what it leaves out or masks.
Entry entry_of(const Job& job, std::set<std::string>& secrets) {
  Entry entry;
  const auto add = [&](SettingKey slot, const std::string& text, catalog::Properties pairs = {}) {
    if (redact(text) != text) {
      secrets.insert(std::format("the password in {}", slot.setting->name));
    }
    if (!text.empty() || !pairs.empty()) {
      entry.emplace(slot, Printed{.text = redact(text), .pairs = std::move(pairs)});
    }
  };
  add({.setting = find_name("base_path")}, job.table.base_path);
  add({.setting = find_name("database")}, job.table.database);
  add({.setting = find_name("table")}, job.table.table);
  add({.setting = find_name("create")}, job.table.policy.create ? "" : "false");
  for (const auto& [slot, value] : job.given->values) {
    const Setting& setting = *slot.setting;
    if (setting.support != Support::honoured || is_replaced(setting)) {
      continue;
    }
    if (setting.kind == Kind::secret) {
      secrets.insert(std::format("{} ({})", setting.name, variable(setting)));
    } else if (setting.name == "location_map") {
      catalog::Properties aliases;
      for (const engine::LocationAlias& alias : job.table.location_map) {
        aliases[redact(alias.read)] = alias.registered;
      }
      add(slot, "", std::move(aliases));
    } else if (setting.kind == Kind::properties) {
      // Masked, it would be written to the catalog as ***.
      catalog::Properties pairs = value.properties();
      std::erase_if(pairs, [&](const auto& pair) {
        const bool is_secret = redact_parameter(pair.first, pair.second) != pair.second;
        if (is_secret) {
          secrets.insert(std::format("{:?} in {}", redact(pair.first), setting.name));
        }
        return is_secret;
      });
      add(slot, "", std::move(pairs));
    } else {
      add(slot, setting.kind == Kind::list ? text::join(value.list(), ",") : value.text);
    }
  }
  return entry;
}

template <typename Predicate>
Entry only(const Entry& entry, Predicate is_kept) {
  return entry |
         std::views::filter([&](const auto& item) { return is_kept(*item.first.setting); }) |
         std::ranges::to<Entry>();
}

Entry without(Entry entry, const Entry& other) {
  std::erase_if(entry, [&](const auto& item) { return other.contains(item); });
  return entry;
}

template <typename Entries>
Entry common_to(Entries entries) {
  Entry common = *entries.begin();
  for (const Entry& entry : entries) {
    std::erase_if(common, [&](const auto& item) { return !entry.contains(item); });
  }
  return common;
}

/// A table's own `interval` would beat a `cron` from further up.
bool can_be_shared(const Setting& setting) {
  return setting.name != "base_path" && setting.name != "database" && setting.name != "table" &&
         setting.name != "cron";
}

struct Sections {
  Entry shared;
  std::vector<std::pair<std::string, Entry>> targets;
  std::vector<Entry> tables;
};

/// With `catalog:` as a list. Nullopt unless all tables go to the same several catalogs, and each
/// setting depends on the table or on the catalog alone.
std::optional<Sections> by_target(std::span<const Job> jobs, std::span<const Entry> entries) {
  const auto count =
      std::ranges::count(jobs, jobs.front().table.base_path,
                         [](const Job& job) -> const std::string& { return job.table.base_path; });
  const auto width = static_cast<std::size_t>(count);
  if (width < 2 || jobs.size() % width != 0) {
    return std::nullopt;
  }
  const auto is_mode = [](const Setting& setting) { return setting.name == "sync_mode"; };
  Sections sections;
  // An item with no mode would take one from its address.
  sections.shared = only(common_to(entries), [&](const Setting& setting) {
    return can_be_shared(setting) && !is_mode(setting);
  });
  for (const auto table : entries | std::views::chunk(count)) {
    sections.tables.push_back(
        only(without(common_to(table), sections.shared), std::not_fn(is_mode)));
  }
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    Entry rest = without(without(entries[at], sections.shared), sections.tables[at / width]);
    std::pair target{jobs[at].target, std::move(rest)};
    if (at < width) {
      sections.targets.push_back(std::move(target));
    } else if (target != sections.targets[at % width]) {
      return std::nullopt;
    }
  }
  return sections;
}

Sections one_by_one(std::span<const Entry> entries) {
  Sections sections{.shared = only(common_to(entries), can_be_shared)};
  for (const Entry& entry : entries) {
    sections.tables.push_back(without(entry, sections.shared));
  }
  return sections;
}

/// Hive's keys can mean less than the settings that they are read for, so they stay as they came.
std::string key_of(SettingKey slot, bool is_catalog) {
  const std::string_view name = slot.setting->name;
  if (slot.rank > 0) {
    return std::string(slot.setting->aliases.at(slot.rank - 1));
  }
  const bool is_short = name == "sync_mode" || name == "metastore_uris" || name == "jdbc_url";
  return std::string(is_catalog && is_short ? name.substr(name.find('_') + 1) : name);
}

void emit(YAML::Emitter& yaml, const Entry& entry, bool is_catalog) {
  for (const auto& [slot, value] : entry) {
    yaml << key_of(slot, is_catalog);
    if (slot.setting->kind == Kind::properties) {
      yaml << YAML::BeginMap;
      for (const auto& [key, text] : value.pairs) {
        yaml << key << text;
      }
      yaml << YAML::EndMap;
    } else if (slot.setting->kind == Kind::list && slot.setting->name != "sync_mode") {
      yaml << text::split_list(value.text);
    } else {
      yaml << value.text;
    }
  }
}

std::string_view section_of(const Setting& setting, bool has_targets) {
  if (setting.is_connection() && !has_targets) {
    return "catalog";
  }
  return setting.group >= Group::service ? "serve" : "defaults";
}

void emit_sections(YAML::Emitter& yaml, const Sections& sections) {
  const bool has_targets = !sections.targets.empty();
  if (has_targets) {
    yaml << "catalog" << YAML::BeginSeq;
    for (const auto& [name, entry] : sections.targets) {
      yaml << YAML::BeginMap << "name" << name;
      emit(yaml, entry, /*is_catalog=*/true);
      yaml << YAML::EndMap;
    }
    yaml << YAML::EndSeq;
  }
  for (const char* section : {"catalog", "defaults", "serve"}) {
    const Entry entry = only(sections.shared, [&](const Setting& setting) {
      return section_of(setting, has_targets) == section;
    });
    if (!entry.empty()) {
      yaml << section << YAML::BeginMap;
      emit(yaml, entry, std::string_view(section) == "catalog");
      yaml << YAML::EndMap;
    }
  }
  yaml << "tables" << YAML::BeginSeq;
  for (const Entry& table : sections.tables) {
    yaml << YAML::BeginMap;
    emit(yaml, table, /*is_catalog=*/false);
    yaml << YAML::EndMap;
  }
  yaml << YAML::EndSeq;
}

}  // namespace

std::string tables_yaml(std::span<const Job> jobs) {
  std::set<std::string> secrets;
  std::vector<Entry> entries;
  for (const Job& job : jobs) {
    entries.push_back(entry_of(job, secrets));
  }
  Sections sections;
  if (!jobs.empty()) {
    std::optional<Sections> listed = by_target(jobs, entries);
    sections = listed ? *std::move(listed) : one_by_one(entries);
  }
  YAML::Emitter yaml;
  yaml << YAML::BeginMap;
  emit_sections(yaml, sections);
  yaml << YAML::EndMap;
  std::string comment = secrets.empty() ? "" : "# These secrets are left out. Give them again:\n";
  for (const std::string& secret : secrets) {
    comment += std::format("#   {}\n", secret);
  }
  return std::format("{}{}\n", comment, yaml.c_str());
}

}  // namespace metasync::config
