#include "engine/planning/columns.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include "engine/planning/column_order.h"
#include "engine/planning/comments.h"
#include "engine/planning/limits.h"
#include "engine/planning/types.h"
#include "metasync/catalog/publisher.h"
#include "metasync/source/hive_types.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using catalog::Column;
using catalog::HiveType;
using Columns = std::vector<Column>;
using enum ColumnChange::Kind;

std::string names_of(const Columns& columns) {
  auto names = columns | std::views::transform(&Column::name) | std::ranges::to<std::vector>();
  return text::lower(text::join(names, ","));
}

std::map<std::string, const Column*> by_name(std::initializer_list<const Columns*> lists) {
  std::map<std::string, const Column*> index;
  for (const Columns* columns : lists) {
    for (const Column& column : *columns) {
      index.emplace(text::lower(column.name), &column);
    }
  }
  return index;
}

Columns all_columns(const catalog::Table& entry) {
  Columns all = entry.columns;
  all.append_range(entry.partition_keys);
  return all;
}

bool has_odd_name(const lake::Field& field) {
  return std::ranges::any_of(field.children, [](const lake::Field& child) {
    return source::nested_name(child.name) != child.name || has_odd_name(child);
  });
}

class ColumnPlanner {
 public:
  ColumnPlanner(const LakeContent& content, const Observed& observed,
                const MappingSettings& settings, bool anew)
      : content_(content),
        observed_(observed),
        settings_(settings),
        before_(observed.entry.value_or(catalog::Table())),
        old_(by_name({&before_.columns, &before_.partition_keys})),
        in_place_(observed.entry && !anew),
        comments_(observed, settings.sync_comments, content.has_whole_history),
        timestamps_(timestamp_rule()) {}

  ColumnPlan run() && {
    plan_data_columns();
    plan_keys();
    list_changes();
    return std::move(plan_);
  }

 private:
  [[nodiscard]] const Column* named(const std::string& name) const {
    const auto found = old_.find(text::lower(name));
    return found == old_.end() ? nullptr : found->second;
  }

  /// The entry's column for a field, which may since have been renamed.
  [[nodiscard]] const Column* old_column(const lake::Field& field) const {
    const Column* old = named(field.name);
    for (const std::string& name : field.former_names) {
      if (old == nullptr && lake::find_field(content_.schema, name) == nullptr) {
        old = named(name);
      }
    }
    return old;
  }

  [[nodiscard]] TimestampRule timestamp_rule() const {
    if (settings_.support_timestamp) {
      return {.as_timestamp = *settings_.support_timestamp, .keeps_existing = false};
    }
    std::set<std::string> types;
    for (const lake::Field& field : content_.schema) {
      if (const Column* old = old_column(field)) {
        collect_timestamp_types(HiveType::parse(old->type).value_or(HiveType()), field, types);
      }
    }
    return {.as_timestamp = types.contains("timestamp") || !types.contains("bigint")};
  }

  [[nodiscard]] TypeChange type_change(const lake::Field& field) const {
    const Column* old = old_column(field);
    return change_type(old == nullptr ? "" : old->type, field, timestamps_);
  }

  /// Adds the field to Spark's schema, and gives its column.
  Column add_field(lake::Field field, std::string type) {
    Column column{
        .name = text::lower(field.name),
        .type = std::move(type),
        .comment = comments_.choose(field, old_column(field), plan_.spark, plan_.warnings)};
    plan_.spark.columns.push_back(std::move(field));
    return column;
  }

  /// The fields that are no partition keys, and that a catalog can hold.
  lake::Schema data_fields() {
    lake::Schema fields = content_.meta_columns;
    fields.append_range(content_.schema);
    unfit_ = unfit_fields(fields, observed_.capabilities.limits, plan_.refusals);
    // A column that worked stays as it was, but of two with one name only the first does.
    std::set<std::string> names;
    std::erase_if(fields, [&](const lake::Field& field) {
      return !names.insert(text::lower(field.name)).second ||
             (unfit_.contains(field.name) && (!in_place_ || named(field.name) == nullptr));
    });
    std::erase_if(fields, [&](const lake::Field& field) {
      return std::ranges::any_of(content_.keys, [&](const source::PartitionKey& key) {
        return text::equal_ignoring_case(key.name, field.name);
      });
    });
    return fields;
  }

  void plan_data_columns() {
    std::vector<WantedColumn> wanted;
    for (const lake::Field& field : data_fields()) {
      const Column* old = old_column(field);
      const bool stays = old != nullptr && unfit_.contains(field.name);
      const TypeChange change = stays ? TypeChange{.type = old->type} : type_change(field);
      if (stays) {
        plan_.spark.kept_types.insert(text::lower(field.name));
      }
      if ((old == nullptr || old->type != change.type) && has_odd_name(field)) {
        plan_.warnings.push_back(std::format(
            "Column {:?} has a field whose name no type in the catalog can hold, so there it is "
            "{:?}. Spark reads that field, but Hive and Trino don't until it is renamed.",
            text::lower(field.name), change.type));
      }
      for (const std::string& nested : change.removed_fields) {
        plan_.warnings.push_back(
            std::format("Field {:?} of column {:?} is no longer in the lake's schema.", nested,
                        text::lower(field.name)));
      }
      wanted.push_back({.column = add_field(field, change.type),
                        .old_name = old == nullptr ? "" : old->name,
                        .old_type_serves = change.old_type_serves});
    }
    if (in_place_) {
      fit_in_place(std::move(wanted));
      return;
    }
    for (WantedColumn& column : wanted) {
      plan_.columns.push_back(std::move(column.column));
    }
  }

  void fit_in_place(std::vector<WantedColumn> wanted) {
    // Where the keys differ, one of the entry's may be a data column of the lake's.
    std::erase_if(wanted, [&](const WantedColumn& column) {
      return std::ranges::contains(before_.partition_keys, column.column.name, &Column::name);
    });
    // And one of the lake's may be a data column of the entry's, which must stay.
    for (const source::PartitionKey& key : content_.keys) {
      const auto old = std::ranges::find(before_.columns, text::lower(key.name), &Column::name);
      if (old != before_.columns.end()) {
        wanted.push_back({.column = *old, .old_name = old->name, .old_type_serves = true});
      }
    }
    if (observed_.refuses_new_columns) {
      plan_.columns = before_.columns;
      plan_.refusals.push_back(observed_.schema_refusal + " Change the column in the lake.");
      return;
    }
    const bool is_frozen = !observed_.schema_refusal.empty();
    ColumnOrder order = order_columns(
        before_.columns, wanted, is_frozen ? std::nullopt : std::optional(observed_.type_check));
    plan_.columns = std::move(order.columns);
    for (const std::string& name : order.not_removed) {
      plan_.warnings.push_back(std::format(
          "Column {:?} is no longer in the lake's schema. The catalog will not remove it, so it "
          "stays in Hive's list, where it reads as null. Spark's schema no longer has it.",
          name));
    }
    for (const WantedColumn& column : order.not_retyped) {
      if (!column.old_type_serves) {
        plan_.obstacles.push_back(std::format(
            "Column {:?} is {:?} in the catalog and {:?} in the lake, and the catalog refuses that "
            "change. {}{}A Hive metastore allows it with "
            "hive.metastore.disallow.incompatible.col.type.changes set to false.",
            column.old_name, named(column.old_name)->type, column.column.type,
            observed_.schema_refusal, is_frozen ? " " : ""));
      }
    }
  }

  /// The field's type if it holds every value, else a string.
  [[nodiscard]] std::string new_key_type(const lake::Field& field, std::size_t key) const {
    const HiveType type = source::to_hive_type(field, timestamps_.as_timestamp);
    const std::optional<std::string>& sample = content_.keys[key].sample;
    const bool holds_values =
        type.children.empty() && type.name != "binary" && (!sample || can_hold(type, *sample)) &&
        std::ranges::all_of(content_.partitions, [&](const catalog::Partition& partition) {
          return can_hold(type, partition.values[key]);
        });
    return holds_values ? type.text() : "string";
  }

  void plan_keys() {
    const bool are_others = in_place_ && !has_keys(before_, content_.keys);
    for (std::size_t key = 0; key < content_.keys.size(); ++key) {
      const source::PartitionKey& desired = content_.keys[key];
      const lake::Field* found = lake::find_field(content_.schema, desired.name);
      lake::Field field = found == nullptr ? lake::Field{.name = desired.name} : *found;
      std::string type =
          in_place_ && !are_others ? before_.partition_keys[key].type : new_key_type(field, key);
      if (found == nullptr || desired.is_text_to_spark) {
        field.kind = lake::Kind::string;
        field.children.clear();
        plan_.spark.kept_types.insert(text::lower(field.name));
      }
      plan_.keys.push_back(add_field(std::move(field), std::move(type)));
    }
    plan_.spark.key_count = plan_.keys.size();
    if (are_others) {
      plan_.obstacles.push_back(std::format(
          "The partition keys are {:?} in the catalog and {:?} in the lake, so no partition is "
          "added. If the catalog is right, pass {}.",
          names_of(before_.partition_keys), names_of(plan_.keys),
          before_.partition_keys.empty() ? "--partition-value-extractor NonPartitionedExtractor"
                                         : "its keys as --partitioned-by"));
      plan_.keys = before_.partition_keys;
    }
  }

  void list_changes() {
    const catalog::Table after{.columns = plan_.columns, .partition_keys = plan_.keys};
    plan_.changes = column_changes(before_, after);
    plan_.owned = comments_.ownership(all_columns(after));
    for (const ColumnChange& change : plan_.changes) {
      if (change.kind == removed) {
        plan_.warnings.push_back(std::format(
            "Column {:?} is no longer in the lake's schema, and is removed from the catalog.",
            change.name));
      }
    }
  }

  const LakeContent& content_;
  const Observed& observed_;
  const MappingSettings& settings_;
  catalog::Table before_;
  std::map<std::string, const Column*> old_;
  bool in_place_;
  CommentPlanner comments_;
  TimestampRule timestamps_;
  std::set<std::string> unfit_;
  ColumnPlan plan_;
};

/// No query depends on a publisher's columns, so they are those of the Avro schema as they stand.
ColumnPlan published_columns(const LakeContent& content, const Observed& observed) {
  const catalog::Table before = observed.entry.value_or(catalog::Table());
  const auto avro = content.parameters.find(catalog::kAvroSchemaKey);
  const bool has_avro = avro != content.parameters.end();
  lake::Schema fields =
      has_avro ? lake::parse_avro_schema(avro->second, "the table") : content.schema;
  for (const source::PartitionKey& key : content.keys) {
    const lake::Field* found = lake::find_field(fields, key.name);
    lake::Field field = found == nullptr ? lake::Field{.name = key.name} : *found;
    std::erase_if(fields,
                  [&](const auto& one) { return text::equal_ignoring_case(one.name, key.name); });
    fields.push_back(std::move(field));
  }
  ColumnPlan plan{.spark = {.columns = fields, .key_count = content.keys.size()}};
  const bool is_same = has_avro && avro->second == before.parameter(catalog::kAvroSchemaKey);
  if (is_same && has_keys(before, content.keys)) {
    plan.columns = before.columns;
    plan.keys = before.partition_keys;
    return plan;
  }
  for (const lake::Field& field : fields) {
    (plan.columns.size() + content.keys.size() == fields.size() ? plan.keys : plan.columns)
        .push_back({.name = text::lower(field.name),
                    .type = source::to_hive_type(field, /*support_timestamp=*/true).text(),
                    .comment = field.comment.substr(0, field.comment.find('\0'))});
  }
  plan.changes = column_changes(before, {.columns = plan.columns, .partition_keys = plan.keys});
  if (has_avro && plan.changes.empty()) {
    plan.warnings.emplace_back(is_same ? "The entry's partition fields are not the lake's."
                                       : "The entry's Avro schema differs from the lake's, though "
                                         "in no column's name, type or comment.");
  }
  return plan;
}

}  // namespace

ColumnPlan plan_columns(const LakeContent& content, const Observed& observed,
                        const MappingSettings& settings, bool anew) {
  return observed.capabilities.publisher ? published_columns(content, observed)
                                         : ColumnPlanner(content, observed, settings, anew).run();
}

bool retypes_or_removes(const std::vector<ColumnChange>& changes) {
  return std::ranges::any_of(changes, [](const ColumnChange& change) {
    return change.kind == retyped || change.kind == removed;
  });
}

std::vector<ColumnChange> column_changes(const catalog::Table& before,
                                         const catalog::Table& after) {
  std::vector<ColumnChange> changes;
  auto unmatched = by_name({&before.columns, &before.partition_keys});
  for (const Column& column : all_columns(after)) {
    const auto match = unmatched.extract(column.name);
    if (match.empty()) {
      changes.push_back({.kind = added, .name = column.name, .after = column.type});
      continue;
    }
    const Column& old = *match.mapped();
    if (old.type != column.type) {
      changes.push_back({retyped, column.name, old.type, column.type});
    }
    if (old.comment != column.comment) {
      changes.push_back({commented, column.name, old.comment, column.comment});
    }
  }
  for (const auto& [name, old] : unmatched) {
    changes.push_back({.kind = removed, .name = name, .before = old->type});
  }
  return changes;
}

}  // namespace metasync::engine
