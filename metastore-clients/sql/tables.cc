#include <format>

#include "core/metastore.h"
#include "metasync/catalog/checks.h"
#include "metasync/errors.h"
#include "metasync/location.h"
#include "metasync/system.h"
#include "sql/columns.h"
#include "sql/encodings.h"
#include "sql/partitions.h"
#include "sql/primitives.h"
#include "sql/rows.h"
#include "sql/rules.h"
#include "sql/storage.h"

namespace metasync::catalog::sql {
namespace {

constexpr Sequence kTables{"MTable", "TBLS", "TBL_ID"};

/// The database for a table that is to have this name.
Database claim_name(Session& session, const TableName& name) {
  session.lock(name);
  if (find_entry(session, name)) {
    throw CatalogConflict(std::format("The table {:?} already exists.", name.text()));
  }
  std::optional<Database> database = find_database(session, name.database);
  if (!database) {
    throw CatalogRefusal(std::format("There is no database named {:?}. Create it.", name.database));
  }
  return *std::move(database);
}

void change_parameters(Session& session, const Entry& entry, const Table& before,
                       const Table& after) {
  change_parameters(session, "TABLE_PARAMS", "TBL_ID", entry.id, before.parameters,
                    after.parameters);
  change_parameters(session, "SERDE_PARAMS", "SERDE_ID", entry.storage.serde,
                    before.serde_parameters, after.serde_parameters);
}

/// A constraint names a column by its descriptor and position. It follows the column to the new
/// descriptor, or goes with it.
void move_constraints(Session& session, const Entry& entry, Id descriptor) {
  if (!session.schema().has("KEY_CONSTRAINTS")) {
    return;
  }
  for (const std::string_view side : {"PARENT", "CHILD"}) {
    const std::string place = std::format(
        R"((SELECT "INTEGER_IDX" FROM "COLUMNS_V2" WHERE "CD_ID" = $3 AND "COLUMN_NAME" = (
             SELECT "COLUMN_NAME" FROM "COLUMNS_V2"
             WHERE "CD_ID" = $2 AND "INTEGER_IDX" = "{}_INTEGER_IDX")))",
        side);
    const std::string ours = std::format(R"("{0}_TBL_ID" = $1 AND "{0}_CD_ID" = $2)", side);
    // MySQL deletes by a query of the same table only if it must first copy the result.
    const std::string removal = std::format(
        R"(DELETE FROM "KEY_CONSTRAINTS" WHERE ("PARENT_TBL_ID", "CONSTRAINT_NAME") IN (
             SELECT * FROM (SELECT DISTINCT "PARENT_TBL_ID", "CONSTRAINT_NAME"
                            FROM "KEY_CONSTRAINTS" WHERE {} AND {} IS NULL) lost))",
        ours, place);
    const std::string update = std::format(
        R"(UPDATE "KEY_CONSTRAINTS" SET "{0}_CD_ID" = $3, "{0}_INTEGER_IDX" = {1} WHERE {2})", side,
        place, ours);
    for (const std::string& sql : {removal, update}) {
      session.db().execute(sql, {entry.id, entry.storage.columns, descriptor});
    }
  }
}

/// Partitions may share the old descriptor, so the table gets a new one, which is returned.
Id change_columns(Session& session, const Entry& entry, const std::vector<Column>& columns) {
  const Id descriptor = copy_descriptor(session, entry.storage.columns);
  rewrite_columns(session, {.columns = entry.table.columns, .descriptors = {descriptor}}, columns);
  set_columns(session, {entry.storage.descriptor}, descriptor);
  move_constraints(session, entry, descriptor);
  release_descriptors(session, {entry.storage.columns});
  drop_stale_statistics(session, Owner::table, {entry.id}, entry.table.columns, columns);
  return descriptor;
}

void rename(Session& session, const Entry& entry, const TableName& name, Id database) {
  Connection& db = session.db();
  db.execute(R"(UPDATE "TBLS" SET "DB_ID" = $2, "TBL_NAME" = $3 WHERE "TBL_ID" = $1)",
             {entry.id, database, name.table});
  // Before Hive 4.1, statistics are found by the table's name.
  const auto rename_in = [&](std::string_view table, std::string_view rows) {
    if (session.schema().has(table, "TABLE_NAME")) {
      db.execute(
          std::format(R"(UPDATE "{}" SET "DB_NAME" = $2, "TABLE_NAME" = $3 WHERE {})", table, rows),
          {entry.id, name.database, name.table});
    }
  };
  rename_in("TAB_COL_STATS", R"("TBL_ID" = $1)");
  rename_in("PART_COL_STATS",
            R"("PART_ID" IN (SELECT "PART_ID" FROM "PARTITIONS" WHERE "TBL_ID" = $1))");
}

/// What is in the table's own row, and in those of its keys and storage.
void change_fields(Session& session, const Entry& entry, const Table& wanted) {
  const Table& stored = entry.table;
  if (wanted.type != stored.type || wanted.owner != stored.owner) {
    session.db().execute(
        R"(UPDATE "TBLS" SET "TBL_TYPE" = $2, "OWNER" = nullif($3, '') WHERE "TBL_ID" = $1)",
        {entry.id, wanted.type, wanted.owner});
  }
  for (std::size_t i = 0; i < wanted.partition_keys.size(); ++i) {
    if (const Column& key = wanted.partition_keys[i]; key != stored.partition_keys[i]) {
      session.db().execute(R"(UPDATE "PARTITION_KEYS" SET "PKEY_COMMENT" = $3, "PKEY_TYPE" = $4
                              WHERE "TBL_ID" = $1 AND "PKEY_NAME" = $2)",
                           {entry.id, key.name, key.comment, key.type});
    }
  }
  if (wanted.location != stored.location) {
    session.dialect().set_locations(session.db(), {entry.storage.descriptor}, {wanted.location});
  }
  if (wanted.formats != stored.formats) {
    set_formats(session, {entry.storage.descriptor}, {entry.storage.serde}, wanted.formats);
  }
}

}  // namespace

TypeCheck type_check(Session& session, const Table& table) {
  if (is_read_by_name(table) || session.endpoint().allow_incompatible_types) {
    return TypeCheck::none;
  }
  return session.schema().major_version() == 2 ? TypeCheck::by_position
                                               : TypeCheck::by_position_of_scalars;
}

void create_table(Session& session, const Table& table) {
  check_table(table, session.schema().limits());
  Entry entry{.table = as_stored(table)};
  Table& wanted = entry.table;
  check_new_parts({}, wanted, session.schema().allows_hyphens());
  check_encodings(session, wanted);
  const Database database = claim_name(session, wanted.name);
  wanted.location = wanted.location.empty() ? join_path(database.location, wanted.name.table)
                                            : Location(wanted.location).qualified();
  entry.id = session.take_ids(kTables);
  entry.storage = create_storage(session, wanted);
  rewrite_columns(session, {.descriptors = {entry.storage.columns}}, wanted.columns);
  insert_row(session, "TBLS",
             {{"TBL_ID", entry.id},
              {"DB_ID", database.id},
              {"SD_ID", entry.storage.descriptor},
              {"TBL_NAME", wanted.name.table},
              {"TBL_TYPE", wanted.type},
              {"OWNER", wanted.owner.empty() ? acting_user(session.endpoint()) : wanted.owner},
              {"OWNER_TYPE", "USER"},
              {"CREATE_TIME", seconds_now()},
              {"LAST_ACCESS_TIME", kZero},
              {"RETENTION", kZero},
              {"IS_REWRITE_ENABLED", kZero},
              {"WRITE_ID", kZero}});
  session.db().load("PARTITION_KEYS",
                    R"("TBL_ID", "PKEY_NAME", "PKEY_TYPE", "PKEY_COMMENT", "INTEGER_IDX")",
                    [&](const auto& add) {
                      for (Id position = 0; const Column& key : wanted.partition_keys) {
                        add(Values{entry.id, key.name, key.type, key.comment, position++});
                      }
                    });
  change_parameters(session, entry, {}, wanted);
}

void alter_table(Session& session, const Entry& entry, const Table& before, const Table& after,
                 const AlterOptions& options) {
  const Table& stored = entry.table;
  if (!options.unless_changed.empty()) {
    check_unchanged(before, stored, options.unless_changed);
  }
  check_alteration(before, after, session.schema().limits());
  Entry altered{.id = entry.id, .storage = entry.storage, .table = as_stored(after)};
  const Table& wanted = altered.table;
  check_new_parts(stored, wanted, session.schema().allows_hyphens());
  check_encodings(session, wanted);
  check_same_keys(stored, wanted);
  check_positions(stored, wanted, type_check(session, stored));
  if (wanted.name != stored.name) {
    rename(session, entry, wanted.name, claim_name(session, wanted.name).id);
  }
  change_fields(session, entry, wanted);
  change_parameters(session, entry, before, wanted);
  if (wanted.columns != stored.columns) {
    altered.storage.columns = change_columns(session, entry, wanted.columns);
  }
  if (options.cascade) {
    cascade(session, altered);
  }
}

void drop_table(Session& session, const Entry& entry) {
  const Schema& schema = session.schema();
  const auto refuse_if = [&](std::string_view table, std::string_view ids, std::string_view user) {
    if (schema.has(table) &&
        session.db().has_row(std::format("SELECT 1 FROM {:?} WHERE $1 IN ({})", table, ids),
                             {entry.id})) {
      throw CatalogRefusal(std::format("{:?} can't be dropped while {} uses it. Drop that in Hive.",
                                       entry.table.name.text(), user));
    }
  };
  refuse_if("IDXS", R"("ORIG_TBL_ID", "INDEX_TBL_ID")", "an index");
  refuse_if("MV_TABLES_USED", R"("TBL_ID")", "a materialized view");
  remove_all_partitions(session, entry);
  if (schema.has("KEY_CONSTRAINTS")) {
    session.db().execute(
        R"(DELETE FROM "KEY_CONSTRAINTS" WHERE $1 IN ("PARENT_TBL_ID", "CHILD_TBL_ID"))",
        {entry.id});
  }
  delete_rows(
      session,
      {"TABLE_PARAMS", "PARTITION_KEYS", "TAB_COL_STATS", "TBL_PRIVS", "TBL_COL_PRIVS", "TBLS"},
      "TBL_ID", {entry.id});
  delete_storage(session, {entry.storage.descriptor});
  release_descriptors(session, {entry.storage.columns});
}

}  // namespace metasync::catalog::sql
