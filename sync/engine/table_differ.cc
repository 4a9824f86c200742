#include "engine/table_differ.h"

#include <algorithm>
#include <format>
#include <future>
#include <ranges>
#include <set>
#include <utility>

#include <nlohmann/json.hpp>

#include "engine/comparison.h"
#include "engine/edited_partitions.h"
#include "engine/lag.h"
#include "engine/planning/columns.h"
#include "engine/writer_grace.h"
#include "metasync/catalog/partitions.h"
#include "metasync/catalog/publisher.h"
#include "metasync/errors.h"
#include "metasync/source/spark_schema.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

void check_replicated_timestamp(const TableSettings& settings, const source::Snapshot& snapshot) {
  const std::string& time = settings.replicated_timestamp;
  if (!time.empty() && !std::ranges::contains(snapshot.commits(), time, &source::Commit::id)) {
    throw ConfigError(std::format(
        "--replicated-timestamp {:?} is not a completed commit of {:?}. Give one that `metasync "
        "inspect` lists.",
        time, Location(settings.base_path).text()));
  }
}

bool has_dashes(const std::vector<catalog::Partition>& listed) {
  const auto is_dashed = [](const catalog::Partition& partition) {
    return partition.values.size() == 1 &&
           source::has_dashes_for_slashes(partition.path, partition.values.front());
  };
  const auto keeps_slash = [](const catalog::Partition& partition) {
    return partition.path.contains('/') && partition.values == std::vector{partition.path};
  };
  return std::ranges::any_of(listed, is_dashed) && std::ranges::none_of(listed, keeps_slash);
}

/// TRUNCATE takes the table back to its create schema, while Spark's entry keeps the columns that
/// were added since, and Spark's next insert writes them again.
bool is_truncated_spark_table(const Observed& observed, const source::Snapshot& snapshot,
                              const TableSettings& settings) {
  return snapshot.commits().empty() && observed.entry && !observed.state.recreating &&
         !settings.policy.force_recreate &&
         source::is_made_by_spark(*observed.entry, settings.mapping) &&
         is_at(*observed.entry, catalog_location(settings));
}

/// Whether the entry is one that a writer of this table may be about to change.
bool may_wait(const Observed& observed, const TableSettings& settings) {
  return settings.policy.ddl_grace.count() > 0 && observed.entry && !observed.state.recreating &&
         observed.capabilities.views && is_at(*observed.entry, catalog_location(settings));
}

bool was_synced_by_another_tool(const Observed& observed) {
  return observed.entry && observed.state.checkpoint &&
         observed.state.checkpoint->watermark_digest != watermark_digest(*observed.entry);
}

void add_values(source::Paths live, const source::Partitioning& partitioning,
                LakeContent& content) {
  content.partitions.reserve(live.size());
  for (std::string& path : live) {
    if (auto values = partitioning.values_at(path)) {
      content.partitions.push_back({.values = *std::move(values), .path = std::move(path)});
    } else {
      content.unparsable_paths.emplace(path, values.error());
    }
  }
}

/// The entry's own text stays if it is the same JSON, whatever its spacing and order.
void keep_spelling(const std::string& stored, std::string& schema) {
  const auto parse = [](const std::string& text) {
    return nlohmann::json::parse(text, nullptr, false);
  };
  if (stored != schema && parse(stored) == parse(schema)) {
    schema = stored;
  }
}

source::Paths relative_paths(std::span<const catalog::Partition> partitions) {
  return partitions | std::views::transform(&catalog::Partition::path) |
         std::views::filter(catalog::is_relative) | std::ranges::to<source::Paths>();
}

bool may_clear_comments(const Observed& observed, const MappingSettings& mapping) {
  return !observed.full_because.empty() && !mapping.sync_comments &&
         (observed.state.owned.new_comments || !observed.state.owned.comments.empty());
}

/// Whether an incremental plan turned out to need every partition.
bool needs_everything(const Plan& plan) {
  return plan.full_because.empty() &&
         (plan.entry == EntryChange::recreate || !plan.partitions.withheld.empty());
}

}  // namespace

Decision TableDiffer::read_and_plan(const source::View& view, Observed observed,
                                    Outcome& outcome) && {
  check_replicated_timestamp(settings_, snapshot_);
  observed.has_other_tool = was_synced_by_another_tool(observed);
  changes_ = changes_for(observed);
  if (observed.full_because.empty()) {
    observed.full_because = reason_for_full(observed);
  }
  if (observed.full_because.empty()) {
    // This reads the new commits. Reading them whole now saves reading any of them twice.
    const auto touched = snapshot_.touched_since(observed.state.checkpoint.value().cursor);
    touched_ = touched.value_or(source::Touched());
    observed.full_because = touched.error_or("");
  }
  if (observed.full_because.empty() && settings_.edited) {
    observed.full_because = find_edited(observed);
  }
  observed.allows_hyphens =
      !observed.entry && view.name.text().contains('-') && catalog_.allows_hyphens();
  const Outcome::Time now = environment_.now();
  const WriterSync writer(snapshot_, observed);
  const std::string refusal =
      observed.entry ? refusal_of(*observed.entry, table_, location_, settings_.policy) : "";
  outcome.waits_until.reset();
  if (may_wait(observed, settings_)) {
    outcome.waits_until = writer.look_again_at(settings_.policy.ddl_grace, now);
    if (outcome.waits_until) {
      observed.full_because.clear();
      return plan({.view = view, .location = location_, .refusal = refusal, .waits = true},
                  std::move(observed), settings_);
    }
    outcome.waits_until = ddl_deadline(observed);
  }
  const Desired desired{
      .view = view,
      .location = location_,
      .provider = text::lower(table_.format()),
      .refusal = refusal,
      .digest = source_digest(table_, settings_),
      .has_archived = changes_.has_archived,
      .skips_entry_changes =
          outcome.waits_until || is_truncated_spark_table(observed, snapshot_, settings_),
      .waits = outcome.waits_until.has_value(),
      .writer_syncs = writer.is_on(),
      .is_comparison_due = observed.entry && !outcome.waits_until &&
                           is_comparison_due(observed.state, settings_, now),
      .now = std::chrono::floor<Deadline::duration>(now),
      .last_commit = snapshot_.last_commit().value_or(""),
      .last_completion = snapshot_.last_completion()};

  Decision decision = decide_from(desired, observed);
  if (desired.is_comparison_due) {
    outcome.comparison = outcome.comparison.value_or(Drift());
  }
  if (needs_everything(decision.plan)) {
    observed.full_because = "the change reaches beyond the new commits";
    decision = decide_from(desired, std::move(observed));
  } else if (desired.is_comparison_due && decision.plan.full_because.empty()) {
    observed.full_because = "the periodic comparison was due";
    Decision full = decide_from(desired, std::move(observed));
    outcome.comparison = drift_between(decision.plan, full.plan);
    if (settings_.policy.repair || !outcome.comparison->found) {
      decision = std::move(full);
    } else {
      decision.state.drifted = true;
      decision.plan.warnings.emplace_back(
          "The catalog has drifted from the lake, and repair is off. `metasync verify` shows how, "
          "and `metasync sync --full` mends it.");
    }
  }
  if (!decision.plan.partitions.drop.empty()) {
    snapshot_.confirm_dead(relative_paths(decision.plan.partitions.drop));
  }
  return decision;
}

source::Changes TableDiffer::changes_for(const Observed& observed) {
  const std::optional<Checkpoint>& checkpoint = observed.state.checkpoint;
  if (!observed.entry) {
    return {.unknown_because = "the table is new to the catalog"};
  }
  if (!checkpoint) {
    return {.unknown_because = observed.entry->parameters.contains(kStateKey)
                                   ? "the last sync did not finish"
                                   : "metasync has not synced this entry before"};
  }
  if (observed.has_other_tool) {
    return {.unknown_because = "another tool has synced this entry"};
  }
  if (checkpoint->source_digest != source_digest(table_, settings_) ||
      !is_at(*observed.entry, location_)) {
    return {.unknown_because = "the table's place or set-up, or the settings, have changed"};
  }
  return snapshot_.changes_since(checkpoint->cursor);
}

std::string TableDiffer::reason_for_full(const Observed& observed) {
  const SyncState& state = observed.state;
  if (settings_.policy.full || settings_.policy.force_recreate) {
    return "it was asked for";
  }
  if (state.leases.size() > (observed.resumes ? 1 : 0)) {
    return "another run is writing partitions, or did not finish";
  }
  if (!changes_.unknown_because.empty()) {
    return changes_.unknown_because;
  }
  if (state.missing.has_more) {
    return "many partitions have no files";
  }
  if (!snapshot_.live_among(state.missing.paths, "").empty()) {
    return "a partition that had no files has them now";
  }
  return "";
}

std::string TableDiffer::find_edited(const Observed& observed) {
  const catalog::Table& entry = observed.entry.value();
  if (settings_.mapping.partitions.skip) {
    return "";
  }
  const auto partitioning = snapshot_.partitioning(settings_.mapping, entry, observed.state.dashes);
  auto paths = has_keys(entry, partitioning->keys())
                   ? paths_of_edited(entry, settings_, *partitioning, snapshot_, catalog_)
                   : std::nullopt;
  edited_paths_ = paths.value_or(source::Paths());
  return paths ? "" : "someone has changed partitions in the catalog";
}

std::optional<Outcome::Time> TableDiffer::ddl_deadline(const Observed& observed) {
  const DdlGrace grace(snapshot_, settings_.policy.ddl_grace, environment_.now());
  const bool is_ours = changes_.unknown_because.empty();
  // An earlier wait has left no digest of the entry, and may have moved the cursor past the commit.
  if (is_ours && !observed.state.checkpoint.value().entry_digest.empty()) {
    return grace.after_ddl(changes_.commits);
  }
  return std::max(grace.after_ddl(snapshot_.commits()),
                  is_ours ? std::nullopt : grace.after_creation());
}

Decision TableDiffer::decide_from(Desired desired, Observed observed) {
  const Checkpoint* checkpoint =
      observed.full_because.empty() ? &observed.state.checkpoint.value() : nullptr;
  const bool is_up_to_date =
      !desired.refusal.empty() ||
      (checkpoint != nullptr && !changes_.needs_reading && edited_paths_.empty() &&
       checkpoint->entry_digest == entry_digest(observed.entry.value(), settings_.mapping));
  if (!is_up_to_date) {
    desired.content = read_content(observed);
    if (!desired.skips_entry_changes && !observed.capabilities.publisher) {
      read_for_schema_change(*desired.content, observed);
    }
  }
  desired.cursor = snapshot_.cursor(checkpoint == nullptr ? "" : checkpoint->cursor);
  // A clean that finished ahead of an older one stays unseen, and must not count twice.
  desired.has_completed_work =
      checkpoint != nullptr && changes_.has_completed_work && desired.cursor != checkpoint->cursor;
  return plan(std::move(desired), std::move(observed), settings_);
}

LakeContent TableDiffer::read_content(Observed& observed) {
  const MappingSettings& mapping = settings_.mapping;
  const bool full = !observed.full_because.empty();
  auto partitioning = snapshot_.partitioning(mapping, observed.entry, observed.state.dashes);
  LakeContent content{.schema = snapshot_.schema(),
                      .meta_columns = mapping.omit_meta_fields
                                          ? lake::Schema()
                                          : snapshot_.meta_columns(observed.entry),
                      .keys = partitioning->keys(),
                      .dashes = observed.state.dashes,
                      .comment = snapshot_.comment(),
                      .parameters = snapshot_.parameters()};
  const bool has_same_keys = observed.entry && has_keys(*observed.entry, content.keys);
  if (!has_same_keys) {
    partitioning->check_keys();
  }
  if (observed.capabilities.publisher) {
    content.parameters.merge(snapshot_.description(mapping));
    if (const auto avro = content.parameters.find(catalog::kAvroSchemaKey);
        observed.entry && avro != content.parameters.end()) {
      keep_spelling(observed.entry->parameter(avro->first), avro->second);
    }
  }
  const bool has_listed = full && observed.entry && !observed.entry->partition_keys.empty();
  if ((content.keys.empty() && !has_listed) || mapping.partitions.skip) {
    return content;
  }

  if (settings_.policy.touch_partitions && observed.entry) {
    content.to_touch = snapshot_.written_by(unsynced_commits(observed, snapshot_));
  }
  source::Paths live;
  if (full) {
    if (environment_.before_full_scan) {
      environment_.before_full_scan();
    }
    live = read_everything(observed, content);
    if (content.dashes != observed.state.dashes) {
      partitioning = snapshot_.partitioning(mapping, observed.entry, content.dashes);
    }
  } else if (has_same_keys) {
    live = read_candidates(*partitioning, observed, content);
  }
  add_values(std::move(live), *partitioning, content);
  // If no path fits, it is the settings that are wrong, and so would an entry with these keys be.
  if (!has_same_keys && !content.keys.empty() && content.partitions.empty() &&
      !content.unparsable_paths.empty()) {
    throw LakeError(content.unparsable_paths.begin()->second);
  }
  return content;
}

/// Returns the live partitions.
source::Paths TableDiffer::read_everything(Observed& observed, LakeContent& content) {
  const std::optional<catalog::Table>& entry = observed.entry;
  const bool has_partitions = entry && !entry->partition_keys.empty();
  // A disk is listed as fast as an index is read, and has no delay to hide.
  const bool is_remote = has_partitions && !Location(settings_.base_path).is_local();
  const bool uses_index = is_remote && settings_.policy.use_index && is_at(*entry, location_);
  const bool needs_history = is_remote && may_clear_comments(observed, settings_.mapping);
  auto listing = std::async(is_remote ? std::launch::async : std::launch::deferred, [&] {
    if (needs_history) {
      std::ignore = snapshot_.schema_with_history();  // The snapshot keeps what it read.
    }
    return uses_index ? snapshot_.indexed_partitions() : snapshot_.live_partitions();
  });
  if (!is_remote) {
    listing.wait();
  }
  if (has_partitions) {
    observed.partitions = catalog_.get_partitions_in_batches(
        *entry, catalog_.list_partitions(*entry), settings_.batch_size.value());
  }
  source::Paths live = listing.get();
  if (uses_index) {
    source::Paths registered = relative_paths(observed.partitions);
    std::ranges::sort(registered);
    source::Paths unregistered;
    std::ranges::set_difference(live, registered, std::back_inserter(unregistered));
    live = snapshot_.confirm_live(unregistered).value_or(std::move(live));
  }
  if (entry && source::is_made_by_spark(*entry, settings_.mapping)) {
    // Its ADD PARTITION must not lose its effect.
    std::erase_if(observed.partitions, [&](const catalog::Partition& listed) {
      return catalog::is_relative(listed.path) && snapshot_.is_added_empty(listed.path);
    });
  }
  const bool is_new_here =
      !entry || !entry->parameters.contains(kStateKey) || !is_at(*entry, location_);
  content.missing =
      snapshot_.all_missing(observed.state.missing.paths, observed.partitions, is_new_here);
  content.dashes = has_dashes(observed.partitions);
  return live;
}

/// The older schemas and the catalog's check are read only if a column may change.
void TableDiffer::read_for_schema_change(LakeContent& content, Observed& observed) {
  const std::vector<ColumnChange> changes =
      plan_columns(content, observed, settings_.mapping, /*anew=*/false).changes;
  const bool needs_comments = may_clear_comments(observed, settings_.mapping);
  if (!changes.empty() || needs_comments) {
    content.schema = snapshot_.schema_with_history();
    content.has_whole_history = needs_comments && snapshot_.has_whole_history();
  }
  if (observed.entry && retypes_or_removes(changes)) {
    observed.type_check = catalog_.type_check(*observed.entry);
  }
}

/// The candidates are the folders that the changes touched, those that the last run refused, those
/// of edited partitions, and any other folder that the catalog gives for the same values. Returns
/// the live ones.
source::Paths TableDiffer::read_candidates(const source::Partitioning& partitioning,
                                           Observed& observed, LakeContent& content) {
  source::Paths unasked = touched_.written_only;
  unasked.append_range(touched_.replaced_or_deleted);
  unasked.append_range(observed.state.refused);
  unasked.append_range(edited_paths_);
  std::set<std::string> candidates(unasked.begin(), unasked.end());
  std::set<catalog::PartitionValues> asked;
  source::Paths live;
  // An edited partition may be listed under values that its folder does not give.
  std::vector<catalog::PartitionValues> edited;
  if (!edited_paths_.empty()) {
    asked.insert_range(settings_.edited->added);
    asked.insert_range(settings_.edited->altered_or_dropped);
    edited.assign_range(asked);
  }
  while (!unasked.empty()) {
    std::vector<catalog::PartitionValues> wanted = std::exchange(edited, {});
    for (const std::string& path : std::exchange(unasked, {})) {
      std::ranges::copy_if(partitioning.candidate_values(path), std::back_inserter(wanted),
                           [&](const auto& values) { return asked.insert(values).second; });
    }
    for (catalog::Partition& listed : catalog_.get_partitions_in_batches(
             observed.entry.value(), wanted, settings_.batch_size.value())) {
      if (catalog::is_relative(listed.path) && candidates.insert(listed.path).second) {
        unasked.push_back(listed.path);
      }
      observed.partitions.push_back(std::move(listed));
    }
  }
  // Writing can't end a partition's life, so one that the catalog has need not be listed.
  for (const catalog::Partition& listed : observed.partitions) {
    if (std::ranges::binary_search(touched_.written_only, listed.path) &&
        candidates.erase(listed.path) > 0) {
      live.push_back(listed.path);
    }
  }
  const source::Cursor& since = observed.state.checkpoint.value().cursor;
  for (std::string& path : snapshot_.live_among({candidates.begin(), candidates.end()}, since)) {
    candidates.erase(path);
    live.push_back(std::move(path));
  }
  content.missing = snapshot_.still_missing(observed.state.missing.paths, observed.partitions,
                                            {candidates.begin(), candidates.end()}, since);
  return live;
}

}  // namespace metasync::engine
