#include "sql/encodings.h"

#include <format>

#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"

namespace metasync::catalog::sql {
namespace {

/// Text, where it would be stored, and what to call it: "the comment of" and a column's name.
struct Text {
  std::string_view table;
  std::string_view column;
  std::string_view value;
  std::string_view what;
  std::string_view owner;
};

void check(Session& session, std::string_view place, std::initializer_list<Text> texts) {
  for (const Text& text : texts) {
    if (!session.can_hold(text.table, text.column, text.value)) {
      throw CatalogRefusal(std::format(
          "{}: the metastore's database keeps {}.{} in the encoding {}, which can't hold {} {:?}. "
          "Convert it to UTF-8.",
          place, text.table, text.column, session.schema().encoding(text.table, text.column),
          text.what, text.owner));
    }
  }
}

}  // namespace

void check_encodings(Session& session, const Table& table) {
  const std::string place = table.name.text();
  check(session, place,
        {{"SDS", "LOCATION", table.location, "the location", table.location},
         {"TBLS", "OWNER", table.owner, "the owner", table.owner}});
  for (const Column& column : table.columns) {
    check(session, place,
          {{"COLUMNS_V2", "COLUMN_NAME", column.name, "the column name", column.name},
           {"COLUMNS_V2", "TYPE_NAME", column.type, "the type of", column.name},
           {"COLUMNS_V2", "COMMENT", column.comment, "the comment of", column.name}});
  }
  for (const Column& key : table.partition_keys) {
    check(session, place,
          {{"PARTITION_KEYS", "PKEY_NAME", key.name, "the key name", key.name},
           {"PARTITION_KEYS", "PKEY_COMMENT", key.comment, "the comment of", key.name}});
  }
  check_encodings(session, place, "TABLE_PARAMS", table.parameters);
  check_encodings(session, place, "SERDE_PARAMS", table.serde_parameters);
}

void check_encodings(Session& session, const Table& table, std::span<const Partition> partitions) {
  const std::string place = table.name.text();
  for (const Partition& partition : partitions) {
    const std::string name = partition_name(table.partition_keys, partition.values);
    check(session, place,
          {{"PARTITIONS", "PART_NAME", name, "the partition", name},
           {"SDS", "LOCATION", partition.path, "the location of", name}});
    for (const std::string& value : partition.values) {
      check(session, place, {{"PARTITION_KEY_VALS", "PART_KEY_VAL", value, "a value of", name}});
    }
  }
}

void check_encodings(Session& session, std::string_view place, std::string_view table,
                     const Properties& parameters) {
  for (const auto& [key, value] : parameters) {
    check(session, place,
          {{table, "PARAM_KEY", key, "the parameter name", key},
           {table, "PARAM_VALUE", value, "the value of", key}});
  }
}

}  // namespace metasync::catalog::sql
