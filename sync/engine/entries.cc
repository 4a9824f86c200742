#include "engine/entries.h"

#include <algorithm>
#include <map>
#include <set>

#include "metasync/catalog/entry.h"
#include "metasync/engine/sync.h"
#include "metasync/source/spark_schema.h"

namespace metasync::engine {
namespace {

using catalog::Table;
using catalog::TableName;

Observed observed_from(const TableName& name, std::optional<Table> entry,
                       catalog::MetaSyncOperations& catalog) {
  Observed observed{.capabilities = catalog.capabilities(), .entry = std::move(entry)};
  if (observed.entry) {
    observed.state = SyncState::of(*observed.entry);
    return observed;
  }
  observed.database_exists = catalog.database_exists(name.database);
  auto staged = observed.database_exists && observed.capabilities.renames
                    ? catalog.get_table(staging_name(name))
                    : std::nullopt;
  if (staged && SyncState::of(*staged).recreating) {
    observed.state = SyncState::of(*staged);
    observed.state.recreating = false;
    observed.entry = std::move(staged);
  }
  return observed;
}

/// The name that an entry has or, if it is a replacement being built, will have.
TableName final_name(const TableName& name) {
  const TableName replaced{name.database, name.table.substr(0, name.table.rfind("_metasync_"))};
  return staging_name(replaced) == name ? final_name(replaced) : name;
}

class EntryFinder {
 public:
  EntryFinder(const TableSettings& settings, const source::Source& table,
              catalog::MetaSyncOperations& catalog)
      : settings_(settings),
        table_(table),
        catalog_(catalog),
        location_(catalog_location(settings)),
        defaults_(views_of(settings, table, catalog.capabilities())) {}

  std::vector<ObservedView> run() && {
    if (!settings_.search.entries.empty()) {
      for (const TableName& name : settings_.search.entries) {
        look_at(name);
      }
    } else if (is_named(settings_) || !catalog_.capabilities().views) {
      return named_entries();
    } else if (!look_at_expected()) {
      for (const source::View& view : defaults_) {
        look_at(view.name);
      }
      for (Table& entry : entries_at(settings_, catalog_, &table_)) {
        // A long name can't be told from its replacement's, which is no entry of its own.
        if (const TableName name = final_name(entry.name);
            !name.table.contains("_metasync_") || !SyncState::of(entry).recreating) {
          found_.try_emplace(name, entry);
        }
        read_.insert_or_assign(entry.name, std::move(entry));
      }
    }
    return choose_entries();
  }

 private:
  std::vector<ObservedView> named_entries() {
    std::vector<ObservedView> entries = entries_of(defaults_);
    const auto is_absent = [](const ObservedView& one) { return !one.observed.entry; };
    if (!settings_.policy.create && !std::ranges::all_of(entries, is_absent)) {
      std::erase_if(entries, is_absent);
    }
    return entries;
  }

  /// Whether the name is one of the table's entries.
  bool look_at(const TableName& name) {
    const std::optional<Table>& entry = read(name);
    const bool is_ours = entry && is_lake_entry(*entry, &table_) && is_at(*entry, location_);
    if (is_ours) {
      found_.emplace(name, *entry);
    }
    return is_ours;
  }

  const std::optional<Table>& read(const TableName& name) {
    if (!read_.contains(name)) {
      read_.emplace(name, catalog_.get_table(name));
    }
    return read_.at(name);
  }

  /// Reads the entries that the last run had. False if the catalog must be searched for others, as
  /// after a rename.
  bool look_at_expected() {
    const EntrySearch& search = settings_.search;
    std::vector<TableName> expected = search.known;
    if (expected.empty()) {
      for (const source::View& view : defaults_) {
        expected.push_back(view.name);
      }
    }
    bool has_all = true;
    for (const TableName& name : expected) {
      has_all &= look_at(name);
    }
    if (found_.empty() || (search.discovered && search.known.empty())) {
      return false;
    }
    if (const std::vector<std::string> names = SyncState::of(found_.begin()->second).entries;
        !names.empty()) {
      has_all = std::ranges::all_of(names, [&](const std::string& name) {
        const std::size_t dot = name.find('.');
        const TableName other{name.substr(0, dot), name.substr(dot + 1)};
        return !is_in_scope(other) || look_at(other);
      });
    }
    // Hudi's sync, which Spark's DROP PARTITION always runs, adds views beside Spark's entry.
    if (std::ranges::any_of(found_, [&](const auto& pair) {
          return source::is_made_by_spark(pair.second, settings_.mapping);
        })) {
      for (const source::View& view : defaults_) {
        look_at(view.name);
      }
    }
    return has_all && std::ranges::all_of(
                          found_, [&](const auto& pair) { return has_our_source(pair.second); });
  }

  [[nodiscard]] bool is_in_scope(const TableName& name) const {
    return settings_.database.empty() || settings_.search.database_is_template ||
           name.database == defaults_.front().name.database;
  }

  /// Whether we last synced the entry, with the table and the settings as they are now.
  [[nodiscard]] bool has_our_source(const Table& entry) const {
    const SyncState state = SyncState::of(entry);
    return entry.parameters.contains(kStateKey) &&
           (!state.checkpoint ||
            state.checkpoint->source_digest == source_digest(table_, settings_));
  }

  [[nodiscard]] bool is_default(const Table& entry, const TableName& name) const {
    const auto view = std::ranges::find(defaults_, name, &source::View::name);
    return view != defaults_.end() &&
           view->spark_options == table_.view_of(entry, settings_.mapping).spark_options;
  }

  /// Whether the entries are those of the default name, or what is left of those that we made.
  [[nodiscard]] bool are_defaults() const {
    const auto is_one = [&](const auto& pair) { return is_default(pair.second, pair.first); };
    if (!std::ranges::all_of(found_, is_one)) {
      return false;
    }
    // A lone entry may be that of --sync-strategy RT.
    return found_.empty() || found_.size() == defaults_.size() ||
           std::ranges::any_of(found_, [&](const auto& pair) {
             return pair.second.parameters.contains(kStateKey) &&
                    SyncState::of(pair.second).entries.empty() &&
                    (found_.size() > 1 || pair.first != defaults_.back().name ||
                     has_our_source(pair.second));
           });
  }

  /// Whether the settings choose the views, and the default name is in use.
  [[nodiscard]] bool are_views_given() const {
    return (settings_.strategy != Strategy::all || settings_.skip_ro_suffix ||
            settings_.snapshot_with_table_name) &&
           std::ranges::any_of(
               defaults_, [&](const source::View& view) { return found_.contains(view.name); });
  }

  std::vector<ObservedView> choose_entries() {
    const bool creates = settings_.policy.create;
    const std::vector<TableName>& given = settings_.search.entries;
    if (found_.empty() && !creates && (!given.empty() || !settings_.policy.allow_move)) {
      // Whatever has the name now is another table's.
      return {{.view = {.name = given.empty() ? defaults_.back().name : common_name(given)}}};
    }
    const auto is_found = [&](const source::View& view) { return found_.contains(view.name); };
    const bool has_defaults =
        (are_views_given() || are_defaults()) &&
        (creates || found_.empty() || std::ranges::all_of(defaults_, is_found));
    std::vector<source::View> views = has_defaults ? defaults_ : std::vector<source::View>();
    for (const auto& [name, entry] : found_) {
      if (!std::ranges::contains(views, name, &source::View::name)) {
        views.push_back(table_.view_of(entry, settings_.mapping));
        views.back().name = name;
      }
    }
    std::set<std::string> names;
    for (const source::View& view : views) {
      names.insert(view.name.text());
    }
    std::vector<ObservedView> entries = entries_of(views);
    for (ObservedView& entry : entries) {
      entry.observed.entries = has_defaults && views.size() == defaults_.size()
                                   ? std::vector<std::string>()
                                   : truncated_list(names);
      // A search of the catalog may be narrowed, and must not hide the others from later runs.
      if (const auto& recorded = entry.observed.state.entries;
          !given.empty() && !recorded.empty()) {
        names.insert_range(recorded);
        entry.observed.entries = truncated_list(names);
      }
    }
    return entries;
  }

  std::vector<ObservedView> entries_of(std::vector<source::View> views) {
    std::vector<ObservedView> entries;
    for (source::View& view : views) {
      Observed observed = observed_from(view.name, read(view.name), catalog_);
      entries.push_back({std::move(view), std::move(observed)});
    }
    return entries;
  }

  const TableSettings& settings_;
  const source::Source& table_;
  catalog::MetaSyncOperations& catalog_;
  Location location_;
  std::vector<source::View> defaults_;
  std::map<TableName, std::optional<Table>> read_;
  std::map<TableName, Table> found_;
};

}  // namespace

TableSettings adjusted_to(TableSettings settings, const source::Source& table,
                          const catalog::Capabilities& capabilities) {
  table.adjust(settings.mapping);
  settings.mapping.partitions.skip |= !capabilities.partitions;
  settings.batch_size = settings.batch_size.value_or(capabilities.batch_size);
  return settings;
}

TableSettings keeping_conventions(TableSettings settings, const Observed& observed,
                                  source::Snapshot& snapshot) {
  if (settings.search.entries.empty() || !observed.entry) {
    return settings;
  }
  const Table& entry = *observed.entry;
  const bool is_for_spark =
      entry.parameters.contains(catalog::kSparkProviderKey) || catalog::is_delta_entry(entry);
  settings.mapping.spark_data_source &= is_for_spark || observed.state.owned.spark;
  // Spark may keep the real columns in its parameters alone.
  const auto has_column = [&](const lake::Field& field) {
    return std::ranges::contains(entry.columns, field.name, &catalog::Column::name) ||
           std::ranges::any_of(entry.parameters, [&](const auto& parameter) {
             return parameter.first.starts_with("spark.sql.sources.schema") &&
                    parameter.second.contains(field.name);
           });
  };
  settings.mapping.omit_meta_fields |=
      std::ranges::none_of(snapshot.meta_columns(std::nullopt), has_column);
  return settings;
}

std::vector<ObservedView> find_entries(const TableSettings& settings, const source::Source& table,
                                       catalog::MetaSyncOperations& catalog) {
  return EntryFinder(settings, table, catalog).run();
}

}  // namespace metasync::engine
