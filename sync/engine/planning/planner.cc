#include "engine/planning/planner.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "engine/planning/entry.h"
#include "engine/planning/limits.h"
#include "engine/planning/partitions.h"
#include "metasync/catalog/checks.h"
#include "metasync/catalog/entry.h"
#include "metasync/catalog/publisher.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

void plan_database(const Observed& observed, const Policy& policy, Plan& plan) {
  plan.create_database = !observed.database_exists;
  if (plan.create_database && !policy.create_database) {
    block(plan,
          std::format(
              "The database {:?} does not exist. Create it, or turn on --auto-create-database.",
              plan.name.database));
  }
}

void set_final_parameter(std::string_view key, const std::string& value, Plan& plan) {
  if (plan.after.parameter(key) != value) {
    plan.final_parameters.emplace(key, value);
  }
}

/// Of more than the state holds it keeps a sample, which shows when a copy or a move is over. If
/// they were in the catalog, any one may come back alone, so every run compares everything. That
/// ends with the periodic comparison, or when the user lets them go.
MissingPartitions remember_missing(const LakeContent& content, const Desired& desired,
                                   const Observed& observed, const Policy& policy,
                                   const Plan& plan) {
  MissingPartitions missing{.paths = truncated_list(content.missing)};
  const auto is_missing = [&](const std::string& path) { return content.missing.contains(path); };
  const MissingPartitions& before = observed.state.missing;
  const bool overflows = missing.paths.size() < content.missing.size();
  missing.has_more = !desired.is_comparison_due && !policy.allow_mass_drop && overflows &&
                     (before.has_more || std::ranges::any_of(plan.partitions.drop, is_missing,
                                                             &catalog::Partition::path));
  if (overflows) {
    constexpr std::ptrdiff_t kSampled = 8;
    missing.paths =
        truncated_list(content.missing | std::views::reverse |
                       std::views::stride((std::ssize(content.missing) / kSampled) + 1) |
                       std::ranges::to<std::set>());
  }
  return missing;
}

/// Returns whether the state can hold all that is left undone.
bool plan_content(Desired& desired, Observed& observed, const TableSettings& settings,
                  Decision& decision) {
  Plan& plan = decision.plan;
  LakeContent& content = desired.content.value();
  const catalog::Capabilities& capabilities = observed.capabilities;
  if (!desired.skips_entry_changes) {
    plan_entry(desired, content, observed, settings, decision);
    check_entry_limits(observed, plan);
  }
  if (plan.is_blocked) {
    return false;
  }
  const bool can_add = has_keys(plan.after, content.keys);
  const std::set<std::string> refused = plan_partitions(content, observed, settings, plan);
  check_drops(capabilities, plan);
  if (!capabilities.partitions && settings.policy.full && !content.keys.empty()) {
    plan.warnings.emplace_back("Partitions were not checked: this catalog holds none.");
  }
  if (plan.entry == EntryChange::recreate && !plan.partitions.withheld.empty()) {
    block(plan, std::format("The new entry would lack {} whose removal no instant explains. If "
                            "they are gone for good, pass --allow-mass-drop.",
                            text::count_of(plan.partitions.withheld.size(), "partition")));
  }
  decision.state.missing = remember_missing(content, desired, observed, settings.policy, plan);
  decision.state.refused = truncated_list(refused);
  decision.state.dashes = content.dashes;
  return can_add && plan.partitions.withheld.empty() &&
         decision.state.refused.size() == refused.size();
}

/// Whether the state is worth a write of its own, the time of the comparison aside.
bool has_progress(const Desired& desired, const Observed& observed, const Policy& policy,
                  const Decision& decision) {
  const SyncState& state = decision.state;
  const SyncState& before = observed.state;
  if (!decision.plan.full_because.empty() || !state.checkpoint ||
      !observed.releasable_leases.empty()) {
    return state.text() != before.text();
  }
  // After a wait for a writer, or a refusal, the entry has no digest yet.
  const bool has_new_digest = before.checkpoint && before.checkpoint->entry_digest.empty() !=
                                                       state.checkpoint->entry_digest.empty();
  return (desired.has_completed_work && !policy.conditional) || has_new_digest ||
         std::tie(state.missing, state.refused, state.entries) !=
             std::tie(before.missing, before.refused, before.entries);
}

/// Decides whether the watermarks and the sync state are written, and what they say.
void plan_final_write(const Desired& desired, const Observed& observed,
                      const TableSettings& settings, bool has_checkpoint, Decision& decision) {
  Plan& plan = decision.plan;
  SyncState& state = decision.state;
  for (const std::string& id : observed.releasable_leases) {
    state.leases.erase(id);
  }
  state.recreating = false;
  state.drifted &= plan.full_because.empty();
  state.writer_syncs = desired.writer_syncs;
  state.entries = observed.entries.value_or(state.entries);
  state.checkpoint.reset();
  if (has_checkpoint) {
    // With no digest of the entry, the next run reads the schema and meets the same refusals.
    const bool is_up_to_date = plan.refusals.empty() && !desired.skips_entry_changes;
    state.checkpoint =
        Checkpoint{.source_digest = desired.digest,
                   .entry_digest = is_up_to_date ? entry_digest(plan.after, settings.mapping) : "",
                   .watermark_digest = watermark_digest(plan.after),
                   .cursor = desired.cursor};
  }
  const bool has_all_partitions = has_checkpoint && state.refused.empty();
  if (has_all_partitions && !settings.replicated_timestamp.empty()) {
    set_final_parameter(catalog::kLastReplicatedKey, settings.replicated_timestamp, plan);
  }

  const bool has_changes = plan.writes();
  const bool has_state_to_save =
      has_changes || has_progress(desired, observed, settings.policy, decision);
  plan.saves_state = has_state_to_save || desired.is_comparison_due ||
                     (desired.has_archived && !settings.policy.conditional);
  if (!plan.saves_state) {
    return;
  }
  if (!plan.full_because.empty() || desired.is_comparison_due) {
    state.compared = desired.now;
  }
  if (has_all_partitions) {
    set_final_parameter(catalog::kLastCommitKey, desired.last_commit, plan);
    set_final_parameter(catalog::kLastCompletionKey, desired.last_completion, plan);
    state.checkpoint.value().watermark_digest = watermark_digest(
        {.parameters = with_parameters(plan.after.parameters, plan.final_parameters)});
  }
  decision.is_bookkeeping = !has_changes && plan.final_parameters.empty() &&
                            (!has_state_to_save || desired.is_comparison_due);
}

}  // namespace

Decision plan(Desired desired, Observed observed, const TableSettings& settings) {
  Decision decision{.plan = {.name = desired.view.name,
                             .full_because = observed.full_because,
                             .before = observed.entry,
                             .after = observed.entry.value_or(catalog::Table()),
                             .warnings = desired.view.warnings},
                    .state = observed.state};
  Plan& result = decision.plan;
  if (!desired.refusal.empty()) {
    block(result, desired.refusal);
    return decision;
  }
  plan_database(observed, settings.policy, result);
  const bool has_checkpoint =
      !desired.content || plan_content(desired, observed, settings, decision);
  if (!observed.capabilities.publisher && catalog::drop_would_delete_data(result.after)) {
    result.warnings.emplace_back(
        "This is a managed table, so anyone's DROP TABLE would delete the lake. Set the table "
        "property EXTERNAL to TRUE, and unset external.table.purge.");
  }
  // Any write of ours could cross the writer's.
  if (!desired.waits || !result.partitions.empty()) {
    plan_final_write(desired, observed, settings, has_checkpoint, decision);
  }
  return decision;
}

SyncState state_after_refusals(const Decision& decision, std::set<std::string> paths) {
  SyncState state = decision.state;
  // The next run asks for these by their paths, which only works for those that it would add.
  const bool are_adds = std::ranges::all_of(paths, [&](const std::string& path) {
    return std::ranges::contains(decision.plan.partitions.add, path, &catalog::Partition::path);
  });
  paths.insert(state.refused.begin(), state.refused.end());
  state.refused = truncated_list(paths);
  if (state.checkpoint && state.refused.size() == paths.size() && are_adds) {
    state.checkpoint->entry_digest.clear();
    state.checkpoint->watermark_digest = watermark_digest(decision.plan.after);
  } else {
    state.checkpoint.reset();
  }
  return state;
}

void block(Plan& plan, std::string refusal) {
  plan.refusals.push_back(std::move(refusal));
  plan.is_blocked = true;
}

bool has_keys(const catalog::Table& entry, const std::vector<source::PartitionKey>& keys) {
  return std::ranges::equal(entry.partition_keys, keys, text::equal_ignoring_case,
                            &catalog::Column::name, &source::PartitionKey::name);
}

std::string refusal_of(const catalog::Table& entry, const source::Source& table,
                       const Location& location, const Policy& policy) {
  if (std::string objection = table.objection_to(entry); !objection.empty()) {
    return objection;
  }
  if (!is_lake_entry(entry, &table)) {
    return std::format(
        "The name belongs to a table that is not {}'s. Choose another with --table or --database, "
        "or drop that table.",
        table.format());
  }
  // Before 1.0, Hudi's tool gave DataHub no base path.
  const bool names_no_place = catalog::is_published(entry) && entry.location.empty();
  if (!is_at(entry, location) && !policy.allow_move && !names_no_place) {
    return std::format(
        "The entry points at {:?}, not at {:?}. If the table has moved, pass --allow-move; if this "
        "is another table, name it with --table or --database.",
        catalog::folder_of(entry), location.text());
  }
  return "";
}

catalog::Properties with_parameters(catalog::Properties parameters,
                                    const catalog::Properties& final_parameters) {
  for (const auto& [key, value] : final_parameters) {
    if (value.empty()) {
      parameters.erase(key);
    } else {
      parameters[key] = value;
    }
  }
  return parameters;
}

}  // namespace metasync::engine
