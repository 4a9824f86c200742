#include "sql/entry.h"

#include <format>

#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::catalog::sql {
namespace {

/// The rows of a table's lists and maps, each marked with the one that it is in.
constexpr std::string_view kDetailsQuery = R"(
  SELECT 'column', "COLUMN_NAME", "TYPE_NAME", "COMMENT", "INTEGER_IDX" AS place
  FROM "COLUMNS_V2" WHERE "CD_ID" = $3
  UNION ALL SELECT 'key', "PKEY_NAME", "PKEY_TYPE", "PKEY_COMMENT", "INTEGER_IDX"
  FROM "PARTITION_KEYS" WHERE "TBL_ID" = $1
  UNION ALL SELECT 'table', "PARAM_KEY", "PARAM_VALUE", NULL, NULL
  FROM "TABLE_PARAMS" WHERE "TBL_ID" = $1
  UNION ALL SELECT 'serde', "PARAM_KEY", "PARAM_VALUE", NULL, NULL
  FROM "SERDE_PARAMS" WHERE "SERDE_ID" = $2
  ORDER BY place)";

/// Selects the database named $1 in the catalog $2.
std::string from_database(Session& session) {
  return std::format(R"(FROM "DBS" WHERE "NAME" = $1 AND {} = $2)",
                     session.schema().has("DBS", "CTLG_NAME") ? R"("CTLG_NAME")" : "'hive'");
}

void read_details(Session& session, Entry& entry) {
  Table& table = entry.table;
  session.db().query(
      kDetailsQuery, {entry.id, entry.storage.serde, entry.storage.columns}, [&](const Row& row) {
        const std::string kind = row.text(0);
        if (kind == "column" || kind == "key") {
          (kind == "key" ? table.partition_keys : table.columns)
              .push_back({.name = row.text(1), .type = row.text(2), .comment = row.text(3)});
        } else {
          (kind == "serde" ? table.serde_parameters : table.parameters)[row.text(1)] = row.text(2);
        }
      });
}

std::optional<Entry> read_entry(Session& session, const TableName& given, std::string_view lock) {
  const TableName name{.database = text::lower(given.database), .table = text::lower(given.table)};
  std::optional<Entry> entry;
  if (!session.can_hold("DBS", "NAME", name.database) ||
      !session.can_hold("TBLS", "TBL_NAME", name.table)) {
    return entry;
  }
  const std::string table_query = std::format(
      R"(SELECT "TBL_ID", "SD_ID", "TBL_TYPE", "OWNER", "TBL_NAME" FROM "TBLS"
         WHERE "TBL_NAME" = $3 AND "DB_ID" = (SELECT "DB_ID" {}) {})",
      from_database(session), lock);
  session.db().query(table_query, {name.database, session.catalog(), name.table},
                     [&](const Row& row) {
                       if (row.text(4) != name.table) {
                         return;  // See Dialect::Fragments::exactly.
                       }
                       entry = {.id = row.integer(0),
                                .storage = {.descriptor = row.integer(1)},
                                .table = {.name = name, .type = row.text(2), .owner = row.text(3)}};
                     });
  if (!entry) {
    return entry;
  }
  const std::string storage_query = std::format(
      R"(SELECT "SERDE_ID", "CD_ID", "LOCATION", "INPUT_FORMAT", "OUTPUT_FORMAT",
                (SELECT "SLIB" FROM "SERDES" WHERE "SERDE_ID" = s."SERDE_ID")
         FROM "SDS" s WHERE "SD_ID" = $1 {})",
      lock);
  session.db().query(storage_query, {entry->storage.descriptor}, [&](const Row& row) {
    entry->storage = {entry->storage.descriptor, row.integer(0), row.integer(1)};
    entry->table.location = row.text(2);
    entry->table.formats = {row.text(3), row.text(4), row.text(5)};
  });
  read_details(session, *entry);
  return entry;
}

}  // namespace

std::optional<Database> find_database(Session& session, const std::string& name) {
  std::optional<Database> database;
  if (session.can_hold("DBS", "NAME", name)) {
    session.db().query(R"(SELECT "DB_ID", "DB_LOCATION_URI" )" + from_database(session),
                       {text::lower(name), session.catalog()}, [&](const Row& row) {
                         database = {.id = row.integer(0), .location = row.text(1)};
                       });
  }
  return database;
}

std::optional<Entry> find_entry(Session& session, const TableName& name) {
  return read_entry(session, name, "");
}

std::optional<Entry> lock_entry(Session& session, const TableName& name) {
  std::optional<Entry> entry = read_entry(session, name, session.dialect().fragments().row_lock);
  if (entry) {
    const Table& table = entry->table;
    if (table.type.ends_with("_VIEW") ||
        text::equal_ignoring_case(table.parameter("transactional"), "true")) {
      throw CatalogRefusal(std::format(
          "{:?} is a view or a transactional table, of which Hive keeps further records. Change it "
          "through Hive.",
          name.text()));
    }
  }
  return entry;
}

}  // namespace metasync::catalog::sql
