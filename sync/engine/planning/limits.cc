#include "engine/planning/limits.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <map>

#include "metasync/catalog/partitions.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

constexpr int kMaxDecimalDigits = 38;

bool is_longer(std::string_view text, std::size_t limit) {
  return text.size() > limit && text::utf16_length(text) > limit;
}

bool is_storable(std::string_view text) { return text::is_utf8(text) && !text.contains('\0'); }

void check_name(std::string_view kind, std::string_view name, std::size_t limit, Plan& plan) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.size() > limit || !std::ranges::all_of(name, is_plain)) {
    plan.refusals.push_back(std::format(
        "The catalog can't hold the {0} name {1:?}: it takes up to {2} letters, digits and "
        "underscores. Choose another with --{0}.",
        kind, name, limit));
  }
}

void check_fields(const lake::Schema& fields, const std::string& parent, Plan& plan) {
  std::map<std::string, std::string_view> seen;
  for (const lake::Field& field : fields) {
    const std::string path =
        parent.empty() || field.name.empty() ? parent + field.name : parent + "." + field.name;
    const auto [twin, is_new] = seen.emplace(text::lower(field.name), field.name);
    if (!is_new && !field.name.empty()) {
      plan.refusals.push_back(std::format(
          "Columns {:?} and {:?} have one name to the catalog, which ignores letter case. Rename "
          "one in the Hudi table.",
          twin->second, path));
    }
    if (field.precision > kMaxDecimalDigits) {
      plan.refusals.push_back(std::format(
          "Column {:?} is a decimal of {} digits, and Hive takes {}. Change its type in the Hudi "
          "table.",
          path, field.precision, kMaxDecimalDigits));
    }
    check_fields(field.children, path, plan);
  }
}

void check_entry(const catalog::Limits& limits, Plan& plan) {
  const auto check = [&](std::string_view what, std::string_view text, std::size_t limit) {
    if (is_longer(text, limit) || !is_storable(text)) {
      plan.refusals.push_back(std::format(
          "The catalog can't hold the {} {:?}: it takes up to {} characters of UTF-8. Change it.",
          what, text, limit));
    }
  };
  const catalog::Table& entry = plan.after;
  check("location", entry.location, limits.location);
  for (const catalog::Column& column : entry.columns) {
    check("column name", column.name, limits.column_name);
  }
  for (const catalog::Column& key : entry.partition_keys) {
    check("partition key", key.name, limits.name);
    if (&key != &*std::ranges::find(entry.partition_keys, key.name, &catalog::Column::name)) {
      plan.refusals.push_back(
          std::format("The partition field {:?} is named twice. Name each once.", key.name));
    }
  }
  for (const auto* properties : {&entry.parameters, &entry.serde_parameters}) {
    for (const auto& [key, value] : *properties) {
      check("property key", key, limits.parameter_key);
    }
  }
  if (entry.columns.empty()) {
    plan.refusals.emplace_back(
        "The table has no column but its partition keys. Leave out --omit-metafields.");
  }
}

std::string objection_to(const catalog::Partition& partition, const catalog::Table& entry,
                         const catalog::Limits& limits) {
  for (const std::string& value : partition.values) {
    if (!is_storable(value) || !is_storable(partition.path)) {
      return "it is not UTF-8 text";
    }
    if (is_longer(value, limits.partition_value)) {
      return std::format("a value is over {} characters", limits.partition_value);
    }
  }
  if (is_longer(catalog::partition_name(entry.partition_keys, partition.values),
                limits.partition_name)) {
    return std::format("its keys and values are over {} characters", limits.partition_name);
  }
  if (is_longer(catalog::partition_location(entry, partition.path), limits.location)) {
    return std::format("its location is over {} characters", limits.location);
  }
  return "";
}

void check_partitions(const catalog::Limits& limits, Plan& plan) {
  for (const auto* partitions : {&plan.partitions.add, &plan.partitions.move}) {
    for (const catalog::Partition& partition : *partitions) {
      if (const std::string cause = objection_to(partition, plan.after, limits); !cause.empty()) {
        plan.refusals.push_back(std::format(
            "The catalog can't hold the partition {:?}: {}. Rewrite it with Hudi, or take other "
            "values from its path with --partition-pattern.",
            partition.path, cause));
        return;
      }
    }
  }
}

}  // namespace

void check_limits(const lake::Schema& schema, const catalog::Limits& limits, Plan& plan) {
  if (plan.create_database) {
    check_name("database", plan.name.database, limits.name, plan);
  }
  if (plan.entry == EntryChange::create) {
    check_name("table", plan.name.table, limits.name, plan);
  }
  check_fields(schema, "", plan);
  check_entry(limits, plan);
  if (plan.refusals.empty()) {
    check_partitions(limits, plan);
  }
}

}  // namespace metasync::engine
