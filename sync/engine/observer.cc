#include "engine/observer.h"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include "engine/mapping/description.h"
#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

/// Hudi's second watermark. Layout 1 has only the files' times for it.
std::string last_completion(const lake::Timeline& timeline) {
  if (timeline.commits().empty()) {
    return "";
  }
  const auto modified = [](const lake::Instant& commit) { return commit.file.modified; };
  return timeline.last_completion().value_or(lake::format_instant_time(
      std::ranges::max_element(timeline.commits(), {}, modified)->file.modified, /*utc=*/false));
}

void check_replicated_timestamp(const std::string& time, const lake::Snapshot& snapshot) {
  if (!time.empty() &&
      !std::ranges::contains(snapshot.timeline().commits(), time, &lake::Instant::time)) {
    throw ConfigError(std::format(
        "--replicated-timestamp {:?} is not a completed commit of {:?}. Give one that `metasync "
        "inspect` lists.",
        time, snapshot.table().location().text()));
  }
}

bool has_keys(const catalog::Table& entry, const Partitioning& partitioning) {
  return std::ranges::equal(entry.partition_keys, partitioning.fields(), text::equal_ignoring_case,
                            &catalog::Column::name, &lake::PartitionField::name);
}

/// Whether an incremental plan turned out to need every partition.
bool needs_everything(const Plan& plan) {
  return plan.full_because.empty() &&
         (plan.entry == EntryChange::recreate || !plan.partitions.withheld.empty());
}

}  // namespace

Observed observe_entry(const catalog::TableName& name, catalog::MetaSyncOperations& catalog) {
  Observed observed{.capabilities = catalog.capabilities(), .entry = catalog.get_table(name)};
  if (!observed.entry) {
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
  observed.state = SyncState::of(*observed.entry);
  return observed;
}

lake::Unseen unseen_by(const Observed& observed, const lake::Snapshot& snapshot,
                       const TableSettings& settings) {
  const SyncState& state = observed.state;
  if (!observed.entry) {
    return {.unknown_because = "the table is new to the catalog"};
  }
  if (!state.proof) {
    return {.unknown_because = observed.entry->parameters.contains(kStateKey)
                                   ? "the last sync did not finish"
                                   : "metasync has not synced this entry before"};
  }
  if (state.proof->watermarks != watermark_digest(*observed.entry)) {
    return {.unknown_because = "another tool has synced this entry"};
  }
  if (state.proof->source != source_digest(snapshot.table(), settings) ||
      !is_at(*observed.entry, catalog_location(settings))) {
    return {.unknown_because = "the table's place or set-up, or the settings, have changed"};
  }
  return lake::unseen_since(state.proof->cursor, snapshot.timeline());
}

Observer::Observer(lake::Snapshot& snapshot, catalog::MetaSyncOperations& catalog)
    : snapshot_(snapshot), catalog_(catalog) {}

Decision Observer::decide(const View& view, Observed observed, const TableSettings& settings) {
  check_replicated_timestamp(settings.replicated_timestamp, snapshot_);
  if (settings.policy.full || settings.policy.force_recreate) {
    observed.full_because = "it was asked for";
  } else if (!observed.state.tokens.empty()) {
    observed.full_because = "another run is writing partitions, or did not finish";
  }
  const auto decide_from = [&](Observed seen) {
    Desired desired = read_desired(view, seen, settings);
    return plan(std::move(desired), std::move(seen), settings,
                [&](const std::string& path) { return snapshot_.explains_absence(path); });
  };
  Decision decision = decide_from(observed);
  if (needs_everything(decision.plan)) {
    observed.full_because = "the change reaches beyond the new commits";
    decision = decide_from(std::move(observed));
  }
  confirm_drops(decision.plan);
  return decision;
}

Desired Observer::read_desired(const View& view, Observed& observed,
                               const TableSettings& settings) {
  const lake::Unseen unseen = unseen_by(observed, snapshot_, settings);
  if (observed.full_because.empty()) {
    observed.full_because = unseen.unknown_because;
  }
  const Proof* proof =
      observed.full_because.empty() && observed.state.proof ? &*observed.state.proof : nullptr;
  Desired desired{.view = view,
                  .location = catalog_location(settings),
                  .source = source_digest(snapshot_.table(), settings),
                  .cursor = lake::Cursor::at_end_of(timeline()),
                  .last_commit = timeline().last_commit().value_or(""),
                  .last_completion = last_completion(timeline())};
  const bool is_settled =
      observed.entry && (!refusal_of(*observed.entry, desired.location, settings.policy).empty() ||
                         (proof != nullptr && unseen.to_read().empty() &&
                          proof->entry == entry_digest(*observed.entry, settings.mapping)));
  if (!is_settled) {
    desired.content = read_content(observed, unseen, settings);
  }
  desired.cursor.note_stray(snapshot_.oldest_stray());
  if (proof != nullptr) {
    desired.cursor.note_stray(proof->cursor.stray);
    // A clean that finished ahead of an older one stays unseen, and must not count twice.
    desired.has_news = !unseen.to_read().empty() && desired.cursor != proof->cursor;
  }
  return desired;
}

Content Observer::read_content(Observed& observed, const lake::Unseen& unseen,
                               const TableSettings& settings) {
  const bool full = !observed.full_because.empty();
  if (!full) {
    // Reading the new commits whole first saves reading the last one twice.
    std::ignore = snapshot_.touched_by(unseen.to_read());
  }
  const Partitioning partitioning(settings.mapping.partitions, snapshot_);
  Content content{.schema = snapshot_.schema()};
  if (observed.capabilities.descriptive) {
    content.description = describe_table(snapshot_, settings.mapping);
  }
  for (std::size_t i = 0; i < partitioning.fields().size(); ++i) {
    content.keys.push_back({partitioning.fields()[i].name, partitioning.sample_value(i)});
  }
  if (content.keys.empty() || settings.mapping.partitions.skip) {
    return content;
  }
  const std::size_t batch_size = settings.batch_size.value();
  std::vector<std::string> live;
  if (full) {
    live = snapshot_.live_partitions();
    if (observed.entry && !observed.entry->partition_keys.empty()) {
      observed.partitions = catalog_.get_partitions_in_batches(
          *observed.entry, catalog_.list_partitions(*observed.entry), batch_size);
    }
  } else if (observed.entry && has_keys(*observed.entry, partitioning)) {
    live = read_candidates(partitioning, unseen, batch_size, observed);
  }
  content.partitions.reserve(live.size());
  for (std::string& path : live) {
    content.partitions.push_back(partitioning.partition_at(std::move(path)));
  }
  return content;
}

/// The candidates are the folders that the new instants touched, and any other folder that the
/// catalog gives for the same values. Returns the live ones.
std::vector<std::string> Observer::read_candidates(const Partitioning& partitioning,
                                                   const lake::Unseen& unseen,
                                                   std::size_t batch_size, Observed& observed) {
  const lake::TouchedPartitions touched = snapshot_.touched_by(unseen.to_read());
  std::vector<std::string> unasked = touched.grown;
  unasked.append_range(touched.shrunk);
  std::set<std::string> candidates(unasked.begin(), unasked.end());
  std::set<catalog::PartitionValues> asked;
  std::set<std::string> listed_paths;
  while (!unasked.empty()) {
    std::vector<catalog::PartitionValues> wanted;
    for (const std::string& path : std::exchange(unasked, {})) {
      std::ranges::copy_if(partitioning.spellings(path), std::back_inserter(wanted),
                           [&](const auto& values) { return asked.insert(values).second; });
    }
    for (catalog::Partition& entry :
         catalog_.get_partitions_in_batches(observed.entry.value(), wanted, batch_size)) {
      listed_paths.insert(entry.path);
      if (catalog::is_relative(entry.path) && candidates.insert(entry.path).second) {
        unasked.push_back(entry.path);
      }
      observed.partitions.push_back(std::move(entry));
    }
  }
  const auto needs_listing = [&](const std::string& path) {
    return !listed_paths.contains(path) || !std::ranges::binary_search(touched.grown, path);
  };
  std::vector<std::string> in_doubt;
  std::ranges::copy_if(candidates, std::back_inserter(in_doubt), needs_listing);
  snapshot_.check_ahead(in_doubt, unseen.instants);
  std::vector<std::string> live;
  std::ranges::copy_if(candidates, std::back_inserter(live), [&](const std::string& path) {
    return !needs_listing(path) || snapshot_.is_live(path, unseen.instants);
  });
  return live;
}

/// A folder can look dead only because the cleaner, behind a newer commit, removed the files that
/// our snapshot knows. So a drop must hold for the timeline as it is now, too. A store's
/// listing may also have been cut off with no error, so there the folder is always listed again.
void Observer::confirm_drops(const Plan& plan) {
  if (plan.partitions.drop.empty()) {
    return;
  }
  lake::Snapshot now(snapshot_.table());
  const auto name = [](const lake::Instant& instant) {
    return std::string_view(instant.file.name);
  };
  if (snapshot_.table().location().is_local() &&
      std::ranges::equal(now.timeline().instants(), timeline().instants(), {}, name, name)) {
    return;
  }
  std::vector<std::string> paths;
  for (const catalog::Partition& drop : plan.partitions.drop) {
    if (catalog::is_relative(drop.path)) {
      paths.push_back(drop.path);
    }
  }
  now.check_ahead(paths);
  for (const std::string& path : paths) {
    if (now.is_live(path) && !snapshot_.is_live(path)) {
      throw LakeChanged(std::format(
          "{:?} was written while the table was being read, or a listing was cut off. Run again.",
          snapshot_.table().describe(path)));
    }
  }
}

}  // namespace metasync::engine
