#include "metasync/engine/entry_index.h"

#include <algorithm>

#include "metasync/engine/entry_status.h"
#include "metasync/engine/names.h"
#include "metasync/engine/sync.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

/// What the catalog answers with an error, such as a lack of permission, counts as empty.
template <typename Read>
auto unless_denied(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const CatalogUnavailable&) {
    throw;
  } catch (const CatalogError&) {
    return {};
  }
}

}  // namespace

std::shared_ptr<const EntryIndex::Listing> EntryIndex::listing_since(const std::string& database,
                                                                     Time not_before) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<const Listing>& listing = listings_[database];
  return listing && listing->began >= not_before ? listing : nullptr;
}

std::shared_ptr<const EntryIndex::Listing> EntryIndex::list(const std::string& database,
                                                            const EntrySearch& search,
                                                            catalog::MetaSyncOperations& catalog) {
  const std::shared_ptr<void> permit = search.before_listing ? search.before_listing() : nullptr;
  const std::scoped_lock one_at_a_time(listing_mutex_);
  if (auto meanwhile = listing_since(database, search.not_before)) {
    return meanwhile;
  }
  const auto listing = std::make_shared<Listing>(std::chrono::system_clock::now());
  for (const std::string& name : database.empty()
                                     ? unless_denied([&] { return catalog.list_databases(); })
                                     : std::vector{database}) {
    for (catalog::TableLocation& table :
         unless_denied([&] { return catalog.list_locations(name); })) {
      if (!table.location.empty()) {
        std::string path = Location(table.location).path();
        listing->by_path.emplace(std::move(path), std::move(table));
      }
    }
  }
  const std::scoped_lock lock(mutex_);
  return listings_[database] = listing;
}

std::vector<catalog::TableName> EntryIndex::find(const Location& location,
                                                 const std::string& database,
                                                 const EntrySearch& search,
                                                 catalog::MetaSyncOperations& catalog) {
  std::shared_ptr<const Listing> listing = listing_since(database, search.not_before);
  if (!listing) {
    listing = list(database, search, catalog);
  }
  std::vector<catalog::TableName> names;
  for (auto [at, end] = listing->by_path.equal_range(location.path()); at != end; ++at) {
    if (location.same_as(Location(at->second.location))) {
      names.push_back(at->second.name);
    }
  }
  std::ranges::sort(names);
  return names;
}

bool is_named(const TableSettings& settings) {
  return !settings.table.empty() && !settings.search.table_is_template;
}

std::vector<catalog::Table> entries_at(const TableSettings& settings,
                                       catalog::MetaSyncOperations& catalog,
                                       const source::Source* table) {
  if (!catalog.capabilities().views) {
    return {};
  }
  const EntrySearch& search = settings.search;
  const Location location = catalog_location(settings);
  const std::shared_ptr<EntryIndex> index =
      search.index ? search.index : std::make_shared<EntryIndex>();
  std::vector<catalog::Table> entries;
  for (const catalog::TableName& name :
       index->find(location, search.database_is_template ? "" : text::lower(settings.database),
                   search, catalog)) {
    if (std::optional<catalog::Table> entry = catalog.get_table(name);
        entry && is_lake_entry(*entry, table) && is_at(*entry, location)) {
      entries.push_back(*std::move(entry));
    }
  }
  return entries;
}

}  // namespace metasync::engine
