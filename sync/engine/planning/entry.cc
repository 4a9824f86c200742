#include "engine/planning/entry.h"

#include <algorithm>
#include <format>

#include "engine/planning/columns.h"
#include "engine/planning/refused_partitions.h"
#include "metasync/catalog/entry.h"
#include "metasync/catalog/hive_type.h"
#include "metasync/catalog/partitions.h"
#include "metasync/catalog/publisher.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using catalog::Properties;
using catalog::Table;

constexpr const char* kExternalKey = "EXTERNAL";
constexpr const char* kPurgeKey = "external.table.purge";

bool is_true(std::string_view value) { return text::to_boolean(value).value_or(false); }

void merge(const Properties& changes, Properties& into) {
  for (const auto& [key, value] : changes) {
    into[key] = value;
  }
}

/// A new entry, with what can be carried over from the one that it replaces.
Table new_entry(const Observed& observed, const TableSettings& settings) {
  if (observed.capabilities.publisher) {
    return {};
  }
  const std::optional<Table>& old = observed.entry;
  Table entry{.owner = old && !old->owner.empty() ? old->owner : settings.owner};
  if (old) {
    entry.parameters = old->parameters;
    entry.serde_parameters = old->serde_parameters;
  }
  for (const char* key :
       {kPurgeKey, "TRANSLATED_TO_EXTERNAL", "transient_lastDdlTime", "COLUMN_STATS_ACCURATE",
        "numFiles", "numRows", "rawDataSize", "totalSize"}) {
    entry.parameters.erase(key);
  }
  entry.parameters[kExternalKey] = "TRUE";
  return entry;
}

/// A publisher has no SerDe. As Hudi's tool does, we put these among the table's parameters there,
/// with "spark." before Spark's.
void put_serde_parameters(const Desired& desired, const MappingSettings& settings,
                          const Observed& observed, Table& entry) {
  const bool is_published = observed.capabilities.publisher;
  Properties& parameters = is_published ? entry.parameters : entry.serde_parameters;
  const std::string prefix = is_published ? "spark." : "";
  const std::string path_key = prefix + std::string(catalog::kPathKey);
  if (!settings.spark_data_source && observed.state.owned.spark) {
    parameters.erase(path_key);
    for (const auto& [key, value] : desired.view.spark_options) {
      parameters.erase(prefix + key);
    }
  }
  merge(settings.serde_properties, parameters);
  if (is_published) {
    check_table_properties(settings.serde_properties);
  } else {
    parameters.try_emplace("serialization.format", "1");
  }
  for (const auto& [key, value] :
       settings.spark_data_source ? desired.view.spark_options : Properties()) {
    parameters[prefix + key] = value;
  }
  // Spark reads the files from here, so one that others wrote must follow a move too.
  if (settings.spark_data_source || parameters.contains(path_key)) {
    std::string& path = parameters[path_key];
    if (path.empty() || !Location(path).same_as(desired.location)) {
      path = desired.location.text();
    }
  }
}

/// Returns whether the entry's comment is now ours to remove.
bool put_comment(std::string_view comment, const MappingSettings& settings, bool is_ours,
                 Table& entry) {
  constexpr std::size_t kLongest = 2048;  // As in Glue.
  if (settings.sync_comments == false) {
    return is_ours;
  }
  comment = text::utf16_prefix(comment.substr(0, comment.find('\0')), kLongest);
  if (!comment.empty()) {
    entry.parameters["comment"] = comment;
  } else if (is_ours) {
    entry.parameters.erase("comment");
  }
  return !comment.empty();
}

bool has_unfit_value(const LakeContent& content, const Table& entry) {
  const KeyTypes types(entry, content);
  return std::ranges::any_of(content.partitions, [&](const catalog::Partition& partition) {
    return types.unfit_key(partition.values) != nullptr;
  });
}

/// Chooses between creating, altering and recreating, and gives the columns for that choice.
ColumnPlan choose_change(const LakeContent& content, const Observed& observed,
                         const TableSettings& settings, Plan& plan) {
  ColumnPlan columns = plan_columns(content, observed, settings.mapping, /*anew=*/false);
  if (!observed.entry) {
    plan.entry = EntryChange::create;
  } else if (observed.capabilities.publisher) {
    if (settings.policy.force_recreate) {
      plan.warnings.emplace_back(
          "--force-recreate does nothing here: this catalog's entries are only changed in place.");
    }
  } else if (settings.policy.force_recreate || observed.state.recreating ||
             (settings.policy.recreate_on_error &&
              (!columns.obstacles.empty() || has_unfit_value(content, *observed.entry)))) {
    plan.entry = EntryChange::recreate;
    plan.warnings.emplace_back("The entry is built anew, which loses its statistics.");
    return plan_columns(content, observed, settings.mapping, /*anew=*/true);
  }
  for (const std::string& obstacle : columns.obstacles) {
    plan.refusals.push_back(std::format("{} To follow the lake, {}.", obstacle, kRecreateRemedy));
  }
  return columns;
}

}  // namespace

void plan_entry(const Desired& desired, const LakeContent& content, const Observed& observed,
                const TableSettings& settings, Decision& decision) {
  Plan& plan = decision.plan;
  const MappingSettings& mapping = settings.mapping;
  ColumnPlan columns = choose_change(content, observed, settings, plan);
  const Table* kept =
      observed.entry && plan.entry == EntryChange::none ? &*observed.entry : nullptr;

  Table& after = plan.after = kept != nullptr ? *kept : new_entry(observed, settings);
  after.name = desired.view.name;
  if (!is_at(after, desired.location) || catalog::folder_of(after) != after.location) {
    after.location = desired.location.qualified();
  }
  after.columns = std::move(columns.columns);
  after.partition_keys = std::move(columns.keys);
  // A storage handler, such as that of Delta's connector for Hive, works only with its own.
  const bool has_handler = observed.entry && observed.entry->parameters.contains("storage_handler");
  after.formats = has_handler ? observed.entry->formats : desired.view.formats;
  columns.owned.table_comment =
      put_comment(content.comment, mapping, observed.state.owned.table_comment, after);
  merge(content.parameters, after.parameters);
  after.parameters.erase(std::string(catalog::kMissingPartsKey));
  put_serde_parameters(desired, mapping, observed, after);
  if (!mapping.spark_data_source && observed.state.owned.spark) {
    source::erase_spark_parameters(after.parameters);
  }
  merge(mapping.table_properties, after.parameters);
  if (mapping.spark_data_source) {
    columns.spark.provider = desired.provider;
    source::put_spark_parameters(columns.spark, mapping, after.parameters);
  }

  if (kept != nullptr && differs(*kept, after)) {
    plan.entry = EntryChange::alter;
    plan.cascade = observed.capabilities.partitions && !after.partition_keys.empty() &&
                   catalog::is_stale(after, kept->columns, kept->formats);
  }
  plan.columns = std::move(columns.changes);
  plan.warnings.append_range(columns.warnings);
  plan.refusals.append_range(columns.refusals);
  decision.state.owned = std::move(columns.owned);
  decision.state.owned.spark = mapping.spark_data_source;
}

bool differs(const Table& a, const Table& b) {
  return std::tie(a.name, a.location, a.columns, a.partition_keys, a.formats, a.serde_parameters,
                  a.parameters) != std::tie(b.name, b.location, b.columns, b.partition_keys,
                                            b.formats, b.serde_parameters, b.parameters);
}

void check_table_properties(const Properties& properties) {
  for (const auto& [key, value] : properties) {
    if ((text::equal_ignoring_case(key, kExternalKey) && !is_true(value)) ||
        (text::equal_ignoring_case(key, kPurgeKey) && is_true(value))) {
      throw ConfigError(std::format(
          "The table property {:?} would let anyone's DROP TABLE delete the lake. Leave it out.",
          std::format("{}={}", key, value)));
    }
    if (key.starts_with("metasync.") || is_kept_by_sync(key)) {
      throw ConfigError(
          std::format("The table property {:?} is kept by the sync itself. Leave it out.", key));
    }
  }
}

}  // namespace metasync::engine
