#include "metasync/catalog/checks.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <limits>
#include <ranges>
#include <set>

#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::catalog {
namespace {

constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

/// `what` ends in "of" if `owner` is given: "the comment of" and a column's name.
void check_text(std::string_view place, std::string_view what, std::string_view value,
                std::size_t limit, std::string_view owner = {}) {
  std::string fault;
  if (!text::is_utf8(value)) {
    fault = "is not UTF-8";
  } else if (value.contains('\0')) {
    fault = "holds a NUL character";
  } else if (value.size() > limit && text::utf16_length(value) > limit) {
    fault =
        std::format("has {} characters, over the limit of {}", text::utf16_length(value), limit);
  } else {
    return;
  }
  constexpr std::size_t kShown = 60;
  const std::string_view subject = owner.empty() ? value : owner;
  const std::string_view shown = text::utf16_prefix(subject, kShown);
  throw CatalogRefusal(std::format("{}: {} {:?}{} {}, so the catalog can't store it.", place, what,
                                   shown, shown == subject ? "" : "...", fault));
}

void check_columns(std::string_view place, std::span<const Column> before,
                   std::span<const Column> after, std::size_t name_limit,
                   std::size_t comment_limit) {
  const auto old_comments = before | std::views::transform(&Column::comment) |
                            std::ranges::to<std::set<std::string_view>>();
  std::set<std::string> names;
  for (const Column& column : after) {
    check_text(place, "the column name", column.name, name_limit);
    check_text(place, "the type of", column.type, kUnlimited, column.name);
    if (!old_comments.contains(column.comment)) {
      check_text(place, "the comment of", column.comment, comment_limit, column.name);
    }
    if (!names.insert(text::lower(column.name)).second) {
      throw CatalogRefusal(std::format(
          "{}: two columns are named {:?}, since the catalog ignores letter case. Rename one.",
          place, text::lower(column.name)));
    }
  }
}

void check_entry(const Table& before, const Table& after, const Limits& limits) {
  const std::string place = after.name.text();
  if (after.name != before.name) {
    check_database(after.name.database, limits);
    check_text(after.name.database, "the table name", after.name.table, limits.name);
  }
  check_text(place, "the location", after.location, limits.location);
  check_columns(place, before.columns, after.columns, limits.column_name, limits.comment);
  check_columns(place, before.partition_keys, after.partition_keys, limits.name, limits.comment);
  for (const Properties* properties : {&after.parameters, &after.serde_parameters}) {
    for (const auto& [key, value] : *properties) {
      check_text(place, "the parameter name", key, limits.parameter_key);
      check_text(place, "the value of", value, kUnlimited, key);
    }
  }
}

bool is_true(const Table& table, std::string_view key) {
  return text::equal_ignoring_case(table.parameter(key), "true");
}

}  // namespace

std::string name_refusal(std::string_view kind, std::string_view name, std::size_t limit,
                         bool allows_hyphens) {
  const auto is_allowed = [&](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || (c == '-' && allows_hyphens);
  };
  if (!name.empty() && name.size() <= limit && std::ranges::all_of(name, is_allowed)) {
    return "";
  }
  return std::format(
      "The catalog can't hold the {0} name {1:?}: it takes up to {2} letters, digits{3} and "
      "underscores. Choose another with --{0}.",
      kind, name, limit, allows_hyphens ? ", hyphens" : "");
}

void check_database(std::string_view database, const Limits& limits) {
  check_text("The catalog", "the database name", database, limits.name);
}

void check_table(const Table& table, const Limits& limits) { check_entry({}, table, limits); }

void check_alteration(const Table& before, const Table& after, const Limits& limits) {
  check_entry(before, after, limits);
  // Hive 4 marks a table that was asked for as managed, and still moves it as one.
  const bool managed = !is_true(before, "EXTERNAL") || is_true(before, "TRANSLATED_TO_EXTERNAL");
  if (managed && after.name != before.name) {
    throw CatalogRefusal(std::format(
        "{}: the metastore manages this table's files, and may move them if it is renamed. Set "
        "its parameter EXTERNAL to TRUE, and unset TRANSLATED_TO_EXTERNAL.",
        before.name.text()));
  }
}

void check_partitions(const Table& table, std::span<const Partition> partitions,
                      const Limits& limits) {
  const std::string place = table.name.text();
  std::set<std::string> names;
  for (const Partition& partition : partitions) {
    if (partition.values.empty() || partition.values.size() != table.partition_keys.size()) {
      throw CatalogRefusal(std::format("{}: the partition at {:?} has {}, but the table has {}.",
                                       place, partition.path,
                                       text::count_of(partition.values.size(), "value"),
                                       text::count_of(table.partition_keys.size(), "key")));
    }
    for (const std::string& value : partition.values) {
      check_text(place, "the partition value", value, limits.partition_value);
    }
    const std::string name = partition_name(table.partition_keys, partition.values);
    check_text(place, "the partition name", name, limits.partition_name);
    check_text(place, "the location of", partition_location(table, partition.path), limits.location,
               name);
    if (!names.insert(name).second) {
      throw CatalogRefusal(std::format("{}: the partition {:?} is given twice.", place, name));
    }
  }
}

void check_unchanged(const Table& before, const Table& now, std::string_view key) {
  const auto [first, last] = before.parameters.equal_range(key);
  const auto [first_now, last_now] = now.parameters.equal_range(key);
  if (!std::equal(first, last, first_now, last_now)) {
    throw CatalogConflict(
        std::format("Can't alter the table {:?}: someone has changed its parameter {:?}.",
                    before.name.text(), key));
  }
}

bool drop_would_delete_data(const Table& table) {
  return table.type != "EXTERNAL_TABLE" || !is_true(table, "EXTERNAL") ||
         is_true(table, "external.table.purge");
}

}  // namespace metasync::catalog
