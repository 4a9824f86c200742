#include "sql/rules.h"

#include <algorithm>
#include <format>
#include <set>

#include "metasync/catalog/checks.h"
#include "metasync/catalog/hive_type.h"
#include "metasync/errors.h"
#include "metasync/system.h"
#include "metasync/text.h"

namespace metasync::catalog::sql {

void check_name(std::string_view kind, const std::string& name, bool allows_hyphens) {
  if (const std::string refusal = name_refusal(kind, name, Limits().name, allows_hyphens);
      !refusal.empty()) {
    throw CatalogRefusal(refusal);
  }
}

Table as_stored(Table table) {
  table.name = {.database = text::lower(table.name.database),
                .table = text::lower(table.name.table)};
  for (std::vector<Column>* columns : {&table.columns, &table.partition_keys}) {
    for (Column& column : *columns) {
      column.name = text::lower(column.name);
    }
  }
  if (table.type == "EXTERNAL_TABLE" || table.type == "MANAGED_TABLE") {
    const bool is_external = text::equal_ignoring_case(table.parameter("EXTERNAL"), "true");
    table.type = is_external ? "EXTERNAL_TABLE" : "MANAGED_TABLE";
  }
  table.parameters.try_emplace(std::string(kDdlTimeKey), std::to_string(seconds_now()));
  return table;
}

void check_new_parts(const Table& stored, const Table& wanted, bool allows_hyphens) {
  if (wanted.name.table != stored.name.table || wanted.name.table.empty()) {
    check_name("table", wanted.name.table, allows_hyphens);
  }
  std::set<std::string_view> types;
  for (const std::vector<Column>* columns : {&stored.columns, &stored.partition_keys}) {
    for (const Column& column : *columns) {
      types.insert(column.type);
    }
  }
  for (const std::vector<Column>* columns : {&wanted.columns, &wanted.partition_keys}) {
    for (const Column& column : *columns) {
      if (types.insert(column.type).second && !HiveType::parse(column.type)) {
        throw CatalogRefusal(std::format("{}: the type of {:?} is {:?}, which Hive can't read.",
                                         wanted.name.text(), column.name, column.type));
      }
    }
  }
}

void check_same_keys(const Table& stored, const Table& wanted) {
  if (!std::ranges::equal(stored.partition_keys, wanted.partition_keys, {}, &Column::name,
                          &Column::name)) {
    throw CatalogRefusal(
        std::format("{}: a table's partition keys can't be changed.", stored.name.text()));
  }
}

void check_positions(const Table& stored, const Table& wanted, TypeCheck check) {
  if (const auto names = incompatible_by_position(stored.columns, wanted.columns, check);
      !names.empty()) {
    throw CatalogRefusal(std::format(
        "{}: a metastore compares types by position, and those of {:n} don't fit the columns now "
        "in their places. If yours allows that, pass --allow-incompatible-types.",
        stored.name.text(), names));
  }
}

}  // namespace metasync::catalog::sql
