#include "engine/absence.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "engine/writer_grace.h"
#include "metasync/digest.h"

namespace metasync::engine {
namespace {

using catalog::TableName;

std::string drop_key(const TableSettings& settings) {
  return "metasync.dropped." + Digest().add(catalog_location(settings).path()).text();
}

std::string drop_value(const std::optional<std::string>& last_commit) {
  return last_commit.value_or("none");
}

/// A database may be dropped with its tables, and some catalogs have no "default" either.
std::optional<std::string> holder_of_drops(const std::string& database,
                                           catalog::MetaSyncOperations& catalog) {
  for (const std::string& name : {database, std::string("default")}) {
    if (catalog.database_exists(name)) {
      return name;
    }
  }
  return std::nullopt;
}

bool stays_dropped(const TableName& name, const std::optional<std::string>& last_commit,
                   const TableSettings& settings, catalog::MetaSyncOperations& catalog,
                   bool writes) {
  const EntrySearch& search = settings.search;
  const bool was_seen = !search.known.empty() && search.known_commit == last_commit;
  const std::optional<std::string> holder = holder_of_drops(name.database, catalog);
  if (!holder) {
    return was_seen;
  }
  const catalog::Properties parameters = catalog.get_database_parameters(*holder);
  const auto record = parameters.find(drop_key(settings));
  if (record != parameters.end() && record->second == drop_value(last_commit)) {
    return true;
  }
  if (writes && (was_seen || record != parameters.end())) {
    catalog.set_database_parameter(*holder, drop_key(settings),
                                   was_seen ? drop_value(last_commit) : "");
  }
  return was_seen;
}

}  // namespace

MissingEntryDecision check_missing_entry(const TableName& name, source::Snapshot& snapshot,
                                         const TableSettings& settings,
                                         catalog::MetaSyncOperations& catalog, Outcome::Time now,
                                         bool writes) {
  if (!settings.policy.create) {
    return {.is_left_to_owner = true};
  }
  if (settings.search.discovered &&
      stays_dropped(name, snapshot.last_commit_key(), settings, catalog, writes)) {
    return {.is_dropped = true};
  }
  const EntrySearch& search = settings.search;
  const auto end_of_grace = [&](Outcome::Time seen_from) {
    // An entry that has gone may be half way through DROP and CREATE. The files of a table that is
    // being purged tell nothing of when that began.
    const DdlGrace grace(snapshot, settings.policy.ddl_grace, seen_from);
    return std::max(grace.after_creation(),
                    search.known.empty() ? std::nullopt : grace.after(search.missing_since));
  };
  // A search that began during the grace may have missed the writer's entry, however late it ended.
  return {.waits_until = std::max(end_of_grace(now), end_of_grace(search.not_before))};
}

void record_drop(const TableSettings& settings, const std::vector<TableName>& dropped,
                 const std::optional<std::string>& last_commit,
                 catalog::MetaSyncOperations& catalog) {
  if (!catalog.capabilities().views) {
    return;
  }
  for (const std::string& database :
       dropped | std::views::transform(&TableName::database) | std::ranges::to<std::set>()) {
    if (const std::optional<std::string> holder = holder_of_drops(database, catalog)) {
      catalog.set_database_parameter(*holder, drop_key(settings), drop_value(last_commit));
    }
  }
}

}  // namespace metasync::engine
