#include "metasync/engine/names.h"

#include <algorithm>
#include <format>

#include "metasync/catalog/entry.h"
#include "metasync/engine/sync.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

constexpr std::string_view kStagingMark = "_metasync_";

/// By the alias with the longest `from` that holds the location.
Location mapped(const Location& location, std::span<const LocationAlias> aliases,
                std::string LocationAlias::* from, std::string LocationAlias::* to) {
  Location result = location;
  std::size_t longest = 0;
  for (const LocationAlias& alias : aliases) {
    const Location folder(alias.*from);
    const std::optional<std::string> rest =
        folder.same_as(location) ? "" : folder.path_to(location);
    if (rest && folder.path().size() > longest) {
      longest = folder.path().size();
      result = Location(join_path(alias.*to, *rest));
    }
  }
  return result;
}

/// If the folder above is missing too, the cause may be a mount or the location map.
bool is_gone(const Location& location, const lake::Storage& storage,
             const source::TableFormats& formats, const Environment& environment) {
  return !source::holds_table(storage, formats) &&
         environment.open_storage(Location(join_path(location.text(), "..")))
             ->list("", lake::Listing::names);
}

}  // namespace

catalog::TableName common_name(std::span<const catalog::TableName> entries,
                               const catalog::TableName& preferred) {
  const auto base_of = [&](catalog::TableName entry) {
    for (const std::string_view suffix : source::kViewSuffixes) {
      if (entry != preferred && entry.table.ends_with(suffix)) {
        entry.table.resize(entry.table.size() - suffix.size());
        break;
      }
    }
    return entry;
  };
  if (entries.empty() || std::ranges::contains(entries, preferred, base_of)) {
    return preferred;
  }
  return entries.size() == 1 ? entries.front() : base_of(std::ranges::min(entries));
}

catalog::TableName base_name(const TableSettings& settings, const catalog::TableName& own,
                             const catalog::Capabilities& capabilities) {
  const auto spelt = [&](const std::string& name) {
    return capabilities.publisher ? name : text::lower(name);
  };
  const std::string& database = settings.database.empty() ? own.database : settings.database;
  return {.database = database.empty() ? "default" : spelt(database),
          .table = spelt(settings.table.empty() ? own.table : settings.table)};
}

std::vector<source::View> views_of(const TableSettings& settings, const source::Source& table,
                                   const catalog::Capabilities& capabilities) {
  return table.views(base_name(settings, table.name(), capabilities),
                     {settings.strategy, settings.skip_ro_suffix, settings.snapshot_with_table_name,
                      !capabilities.views},
                     settings.mapping);
}

catalog::TableName staging_name(const catalog::TableName& name) {
  constexpr std::size_t kKept = 100;  // The whole must fit the 128 characters of a name.
  return {.database = name.database,
          .table = std::format("{}{}{}", name.table.substr(0, kKept), kStagingMark,
                               Digest().add(name.table).text())};
}

bool is_staging_name(const catalog::TableName& name) {
  const std::size_t mark = name.table.rfind(kStagingMark);
  const std::string digest =
      mark == std::string::npos ? "" : name.table.substr(mark + kStagingMark.size());
  return digest.size() == Digest().text().size() &&
         digest.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::vector<catalog::TableName> staging_names(const catalog::TableName& name) {
  return {staging_name(staging_name(name)), staging_name(name)};
}

bool is_at(const catalog::Table& entry, const Location& location) {
  const std::string folder = catalog::folder_of(entry);
  return !folder.empty() && Location(folder).same_as(location);
}

std::shared_ptr<const source::Source> open_table(const TableSettings& settings,
                                                 const Environment& environment) {
  if (settings.base_path.empty()) {
    throw ConfigError("No table is named. Give its folder with --base-path.");
  }
  const Location location(settings.base_path);
  const std::shared_ptr<const lake::Storage> storage = environment.open_storage(location);
  try {
    return environment.open_source(location, storage, settings.formats);
  } catch (const LakeError&) {
    if (settings.search.entries.empty() ||
        !is_gone(location, *storage, settings.formats, environment)) {
      throw;
    }
  }
  throw TableGone(std::format(
      "The entry points at {:?}, which holds no table. Drop the entry, or restore the table.",
      location.text()));
}

Location catalog_location(const TableSettings& settings) {
  return mapped(Location(settings.base_path), settings.location_map, &LocationAlias::read,
                &LocationAlias::registered);
}

Location lake_location(const Location& registered, std::span<const LocationAlias> location_map) {
  return mapped(registered, location_map, &LocationAlias::registered, &LocationAlias::read);
}

}  // namespace metasync::engine
