#include "postgres/storage.h"

#include <array>
#include <format>

#include "postgres/columns.h"

namespace metasync::catalog::postgres {
namespace {

constexpr Sequence kStorages{"MStorageDescriptor", "SDS", "SD_ID"};
constexpr Sequence kSerdes{"MSerDeInfo", "SERDES", "SERDE_ID"};
constexpr Sequence kSkewLists{"MStringList", "SKEWED_STRING_LIST", "STRING_LIST_ID"};

/// The tables that hold a descriptor's plain lists, and their columns beside SD_ID.
constexpr auto kLists = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"SD_PARAMS", R"("PARAM_KEY", "PARAM_VALUE")"},
     {"BUCKETING_COLS", R"("BUCKET_COL_NAME", "INTEGER_IDX")"},
     {"SORT_COLS", R"("COLUMN_NAME", "ORDER", "INTEGER_IDX")"},
     {"SKEWED_COL_NAMES", R"("SKEWED_COL_NAME", "INTEGER_IDX")"}});

/// Gives the descriptors $2 to $3 copies of the skewed values of $1, which are the lists $4, with
/// ids from $5 on.
constexpr std::string_view kCopySkew = R"(
  WITH made AS (
    SELECT storage, list, $5::bigint + row_number() OVER () - 1 AS id
    FROM generate_series($2::bigint, $3::bigint) storage, unnest($4::bigint[]) list),
  lists AS (INSERT INTO "SKEWED_STRING_LIST" ("STRING_LIST_ID") SELECT id FROM made),
  items AS (
    INSERT INTO "SKEWED_STRING_LIST_VALUES" ("STRING_LIST_ID", "STRING_LIST_VALUE", "INTEGER_IDX")
    SELECT id, "STRING_LIST_VALUE", "INTEGER_IDX"
    FROM made JOIN "SKEWED_STRING_LIST_VALUES" ON "STRING_LIST_ID" = list),
  places AS (
    INSERT INTO "SKEWED_COL_VALUE_LOC_MAP" ("SD_ID", "STRING_LIST_ID_KID", "LOCATION")
    SELECT storage, id, "LOCATION"
    FROM made JOIN "SKEWED_COL_VALUE_LOC_MAP" ON "SD_ID" = $1 AND "STRING_LIST_ID_KID" = list)
  INSERT INTO "SKEWED_VALUES" ("SD_ID_OID", "STRING_LIST_ID_EID", "INTEGER_IDX")
  SELECT storage, id, "INTEGER_IDX"
  FROM made JOIN "SKEWED_VALUES" ON "SD_ID_OID" = $1 AND "STRING_LIST_ID_EID" = list)";

/// Buckets, sort order and skew. A Hudi table has them only if someone has added them.
void copy_lists(Session& session, Id model, Id first, Id last) {
  Connection& db = session.db();
  std::string copies;
  for (const auto& [table, columns] : kLists) {
    copies += std::format(
        R"({0} "to {1}" AS (INSERT INTO "{1}" ("SD_ID", {2})
           SELECT generate_series($2::bigint, $3::bigint), {2} FROM "{1}" WHERE "SD_ID" = $1))",
        copies.empty() ? "WITH" : ",", table, columns);
  }
  const Ids skewed = db.integers(
      copies + R"( SELECT "STRING_LIST_ID_EID" FROM "SKEWED_VALUES" WHERE "SD_ID_OID" = $1
                   UNION SELECT "STRING_LIST_ID_KID" FROM "SKEWED_COL_VALUE_LOC_MAP"
                   WHERE "SD_ID" = $1)",
      {model, first, last});
  if (!skewed.empty()) {
    const Id lists = session.take_ids(kSkewLists, (last - first + 1) * std::ssize(skewed));
    db.execute(kCopySkew, {model, first, last, skewed, lists});
  }
}

/// The fields of the one row that `sql` gives.
std::vector<Value> read_row(Connection& db, std::string_view sql, Id id) {
  std::vector<Value> values;
  db.query(sql, {id}, [&](const Row& row) {
    for (const auto& field : row.fields) {
      values.push_back(field ? Value(*field) : Value(std::nullopt));
    }
  });
  return values;
}

Id copy_serde(Session& session, const Entry& entry, std::int64_t count) {
  Connection& db = session.db();
  const Id first = session.take_ids(kSerdes, count);
  const bool is_wide = session.schema().has("SERDES", "SERDE_TYPE");
  const std::string columns = std::format(
      R"("NAME", "SLIB"{})",
      is_wide ? R"(, "DESCRIPTION", "SERIALIZER_CLASS", "DESERIALIZER_CLASS", "SERDE_TYPE")" : "");
  const std::vector<Value> model =
      read_row(db, std::format(R"(SELECT {} FROM "SERDES" WHERE "SERDE_ID" = $1)", columns),
               entry.storage.serde);
  db.copy(R"("SERDES")", R"("SERDE_ID", )" + columns, [&](const auto& add) {
    for (Id id = first; id < first + count; ++id) {
      if (is_wide) {
        add({id, model.at(0), model.at(1), model.at(2), model.at(3), model.at(4), model.at(5)});
      } else {
        add({id, model.at(0), model.at(1)});
      }
    }
  });
  db.copy(R"("SERDE_PARAMS")", R"("SERDE_ID", "PARAM_KEY", "PARAM_VALUE")", [&](const auto& add) {
    for (Id id = first; id < first + count; ++id) {
      for (const auto& [key, value] : entry.table.serde_parameters) {
        add({id, key, value});
      }
    }
  });
  return first;
}

}  // namespace

StorageIds create_storage(Session& session, const Table& table) {
  const StorageIds ids{.descriptor = session.take_ids(kStorages),
                       .serde = session.take_ids(kSerdes),
                       .columns = copy_descriptor(session, 0)};
  // The metastore reads SERDE_TYPE into a plain int, and writes 0 for none.
  session.db().execute(session.schema().has("SERDES", "SERDE_TYPE")
                           ? R"(INSERT INTO "SERDES" ("SERDE_ID", "SERDE_TYPE") VALUES ($1, 0))"
                           : R"(INSERT INTO "SERDES" ("SERDE_ID") VALUES ($1))",
                       {ids.serde});
  session.db().execute(
      R"(INSERT INTO "SDS" ("SD_ID", "SERDE_ID", "CD_ID", "LOCATION", "NUM_BUCKETS",
                            "IS_COMPRESSED", "IS_STOREDASSUBDIRECTORIES")
         VALUES ($1, $2, $3, $4, 0, false, false))",
      {ids.descriptor, ids.serde, ids.columns, table.location});
  set_formats(session, {ids.descriptor}, {ids.serde}, table.formats);
  return ids;
}

Id copy_storage(Session& session, const Entry& entry, const std::vector<std::string>& locations) {
  Connection& db = session.db();
  const std::int64_t count = std::ssize(locations);
  const Id first = session.take_ids(kStorages, count);
  const Id first_serde = copy_serde(session, entry, count);
  constexpr std::string_view kCopied =
      R"("CD_ID", "INPUT_FORMAT", "OUTPUT_FORMAT", "NUM_BUCKETS", "IS_COMPRESSED",
         "IS_STOREDASSUBDIRECTORIES")";
  const std::vector<Value> model =
      read_row(db, std::format(R"(SELECT {} FROM "SDS" WHERE "SD_ID" = $1)", kCopied),
               entry.storage.descriptor);
  db.copy(R"("SDS")", std::format(R"("SD_ID", "SERDE_ID", "LOCATION", {})", kCopied),
          [&](const auto& add) {
            for (Id i = 0; const std::string& location : locations) {
              add({first + i, first_serde + i, location, model.at(0), model.at(1), model.at(2),
                   model.at(3), model.at(4), model.at(5)});
              ++i;
            }
          });
  copy_lists(session, entry.storage.descriptor, first, first + count - 1);
  return first;
}

void set_columns(Session& session, const Ids& descriptors, Id columns) {
  session.db().execute(R"(UPDATE "SDS" SET "CD_ID" = $2 WHERE "SD_ID" = ANY ($1))",
                       {descriptors, columns});
}

void set_locations(Session& session, const Ids& descriptors,
                   const std::vector<std::string>& locations) {
  if (!descriptors.empty()) {
    session.db().execute(
        R"(UPDATE "SDS" SET "LOCATION" = location
           FROM unnest($1::bigint[], $2::text[]) wanted (id, location)
           WHERE "SD_ID" = id AND "SD_ID" = ANY ($1))",
        {descriptors, locations});
  }
}

void set_formats(Session& session, const Ids& descriptors, const Ids& serdes,
                 const Formats& formats) {
  session.db().execute(
      R"(WITH serdes AS (
           UPDATE "SERDES" SET "SLIB" = $5::text
           WHERE "SERDE_ID" = ANY ($2) AND coalesce("SLIB", '') <> $5)
         UPDATE "SDS" SET "INPUT_FORMAT" = nullif($3::text, ''), "OUTPUT_FORMAT" = nullif($4::text, '')
         WHERE "SD_ID" = ANY ($1)
           AND (coalesce("INPUT_FORMAT", ''), coalesce("OUTPUT_FORMAT", '')) <> ($3, $4))",
      {descriptors, serdes, formats.input, formats.output, formats.serde});
}

void set_serde_parameters(Session& session, const Ids& serdes, const Properties& parameters) {
  for (const auto& [key, value] : parameters) {
    session.db().execute(
        R"(INSERT INTO "SERDE_PARAMS" ("SERDE_ID", "PARAM_KEY", "PARAM_VALUE")
           SELECT id, $2::text, $3::text FROM (
             SELECT unnest($1::bigint[]) AS id
             EXCEPT SELECT "SERDE_ID" FROM "SERDE_PARAMS"
             WHERE "SERDE_ID" = ANY ($1) AND "PARAM_KEY" = $2 AND "PARAM_VALUE" = $3) lacking
           ON CONFLICT ("SERDE_ID", "PARAM_KEY") DO UPDATE SET "PARAM_VALUE" = $3)",
        {serdes, key, value});
  }
}

// Foreign keys are checked at the end of a statement, so the order within it doesn't matter.
void delete_storage(Session& session, const Ids& descriptors) {
  const Schema& schema = session.schema();
  session.db().execute(
      std::format(
          R"(WITH storages AS (DELETE FROM "SDS" WHERE "SD_ID" = ANY ($1) RETURNING "SERDE_ID"),
             skew AS (DELETE FROM "SKEWED_VALUES" WHERE "SD_ID_OID" = ANY ($1)
                      RETURNING "STRING_LIST_ID_EID"),
             places AS (DELETE FROM "SKEWED_COL_VALUE_LOC_MAP" WHERE "SD_ID" = ANY ($1)
                        RETURNING "STRING_LIST_ID_KID")
             {}{}{} SELECT)",
          schema.deletions(
              {"SD_PARAMS", "BUCKETING_COLS", "SORT_COLS", "SKEWED_COL_NAMES", "COLUMNS_OLD"},
              "SD_ID", "$1"),
          schema.deletions({"SERDES", "SERDE_PARAMS"}, "SERDE_ID", "ARRAY(TABLE storages)"),
          schema.deletions({"SKEWED_STRING_LIST", "SKEWED_STRING_LIST_VALUES"}, "STRING_LIST_ID",
                           "ARRAY(TABLE skew UNION TABLE places)")),
      {descriptors});
}

}  // namespace metasync::catalog::postgres
