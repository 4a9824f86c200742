#include "postgres/columns.h"

#include <algorithm>
#include <format>
#include <map>

#include "metasync/catalog/hive_type.h"
#include "postgres/chunks.h"

namespace metasync::catalog::postgres {
namespace {

constexpr Sequence kDescriptors{"MColumnDescriptor", "CDS", "CD_ID"};

/// After a schema change through Thrift, each partition has a descriptor of its own. The server
/// finds the equal ones, so that each list is sent once.
constexpr std::string_view kGroupsQuery = R"(
  SELECT id, min(id) OVER (PARTITION BY (
    SELECT string_agg(
      concat_ws(chr(1), "COLUMN_NAME", "TYPE_NAME", coalesce("COMMENT", '')), chr(2)
      ORDER BY "INTEGER_IDX") COLLATE "C"
    FROM "COLUMNS_V2" WHERE "CD_ID" = id))
  FROM unnest($1::bigint[]) id)";

// A comment that was null stays null, as it does through Thrift.
constexpr std::string_view kUpsert = R"(
  INSERT INTO "COLUMNS_V2" AS c ("CD_ID", "COLUMN_NAME", "TYPE_NAME", "COMMENT", "INTEGER_IDX")
  SELECT id, wanted.*
  FROM unnest($1::bigint[]) id, unnest($2::text[], $3::text[], $4::text[], $5::int[]) wanted
  ON CONFLICT ("CD_ID", "COLUMN_NAME") DO UPDATE
  SET "TYPE_NAME" = excluded."TYPE_NAME", "INTEGER_IDX" = excluded."INTEGER_IDX",
      "COMMENT" = CASE WHEN c."COMMENT" IS NOT NULL OR excluded."COMMENT" <> ''
                       THEN excluded."COMMENT" END)";

/// The names in `before` that `after` lacks or, with `or_retyped`, gives another type.
std::vector<std::string> lost_names(std::span<const Column> before, std::span<const Column> after,
                                    bool or_retyped) {
  std::map<std::string_view, std::string_view> types;
  for (const Column& column : after) {
    types[column.name] = column.type;
  }
  std::vector<std::string> names;
  for (const Column& column : before) {
    const auto kept = types.find(column.name);
    if (kept == types.end() || (or_retyped && !same_type(kept->second, column.type))) {
      names.push_back(column.name);
    }
  }
  return names;
}

}  // namespace

std::vector<ColumnGroup> read_columns(Session& session, const Ids& descriptors) {
  std::vector<ColumnGroup> groups;
  for_chunks(descriptors, [&](const Ids& chunk) {
    std::map<Id, ColumnGroup> by_model;
    Ids models;
    session.db().query(kGroupsQuery, {chunk}, [&](const Row& row) {
      by_model[row.integer(1)].descriptors.push_back(row.integer(0));
      if (row.integer(0) == row.integer(1)) {
        models.push_back(row.integer(1));
      }
    });
    session.db().query(
        R"(SELECT "CD_ID", "COLUMN_NAME", "TYPE_NAME", "COMMENT" FROM "COLUMNS_V2"
           WHERE "CD_ID" = ANY ($1) ORDER BY "INTEGER_IDX")",
        {models}, [&](const Row& row) {
          by_model[row.integer(0)].columns.push_back({row.text(1), row.text(2), row.text(3)});
        });
    for (auto& [model, group] : by_model) {
      const auto same = std::ranges::find(groups, group.columns, &ColumnGroup::columns);
      if (same == groups.end()) {
        groups.push_back(std::move(group));
      } else {
        same->descriptors.append_range(group.descriptors);
      }
    }
  });
  for (ColumnGroup& group : groups) {
    std::ranges::sort(group.descriptors);
  }
  return groups;
}

Id copy_descriptor(Session& session, Id model) {
  const Id id = session.take_ids(kDescriptors);
  session.db().execute(
      R"(WITH descriptor AS (INSERT INTO "CDS" ("CD_ID") VALUES ($1))
         INSERT INTO "COLUMNS_V2" ("CD_ID", "COLUMN_NAME", "TYPE_NAME", "COMMENT", "INTEGER_IDX")
         SELECT $1, "COLUMN_NAME", "TYPE_NAME", "COMMENT", "INTEGER_IDX"
         FROM "COLUMNS_V2" WHERE "CD_ID" = $2)",
      {id, model});
  return id;
}

void rewrite_columns(Session& session, const ColumnGroup& group, std::span<const Column> columns) {
  const std::vector<std::string> removed = lost_names(group.columns, columns, /*or_retyped=*/false);
  std::vector<std::string> names;
  std::vector<std::string> types;
  std::vector<std::string> comments;
  Ids positions;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (i >= group.columns.size() || columns[i] != group.columns[i]) {
      names.push_back(columns[i].name);
      types.push_back(columns[i].type);
      comments.push_back(columns[i].comment);
      positions.push_back(static_cast<Id>(i));
    }
  }
  const auto write = [&](const Ids& chunk) {
    if (!removed.empty()) {
      session.db().execute(
          R"(DELETE FROM "COLUMNS_V2" WHERE "CD_ID" = ANY ($1) AND "COLUMN_NAME" = ANY ($2))",
          {chunk, removed});
    }
    if (!names.empty()) {
      session.db().execute(kUpsert, {chunk, names, types, comments, positions});
    }
  };
  for_chunks(group.descriptors, write, kChunkSize / (1 + (names.size() / 10)));
}

void release_descriptors(Session& session, Ids descriptors) {
  // Before Hive 4 there is no index for the foreign-key check, so each deletion scans SDS.
  const std::size_t size = session.schema().is_indexed("SDS", "CD_ID") ? kChunkSize : 20;
  const auto release = [&](const Ids& chunk) {
    session.db().execute(
        R"(WITH unused AS (SELECT id FROM unnest($1::bigint[]) id
                           WHERE (SELECT 1 FROM "SDS" WHERE "CD_ID" = id LIMIT 1) IS NULL),
           columns AS (DELETE FROM "COLUMNS_V2" WHERE "CD_ID" = ANY (ARRAY(TABLE unused)))
           DELETE FROM "CDS" WHERE "CD_ID" = ANY (ARRAY(TABLE unused)))",
        {chunk});
  };
  for_chunks(distinct(std::move(descriptors)), release, size);
}

void drop_stale_statistics(Session& session, Owner kind, const Ids& owners,
                           std::span<const Column> before, std::span<const Column> after) {
  const bool of_table = kind == Owner::table;
  const std::string_view statistics = of_table ? "TAB_COL_STATS" : "PART_COL_STATS";
  const std::string_view key = of_table ? "TBL_ID" : "PART_ID";
  const std::vector<std::string> names = lost_names(before, after, /*or_retyped=*/true);
  if (names.empty() || !session.schema().has(statistics)) {
    return;
  }
  // The parameter is JSON that lists the columns with good statistics, each as "name":"true".
  const std::string unlist = std::format(
      R"(UPDATE "{}" SET "PARAM_VALUE" =
           replace(replace(replace("PARAM_VALUE", item || ',', ''), ',' || item, ''), item, '')
         FROM concat(to_json($2::text), ':"true"') item
         WHERE "{}" = ANY ($1) AND "PARAM_KEY" = 'COLUMN_STATS_ACCURATE'
           AND strpos("PARAM_VALUE", item) > 0)",
      of_table ? "TABLE_PARAMS" : "PARTITION_PARAMS", key);
  for_chunks(owners, [&](const Ids& chunk) {
    std::map<std::string, Ids> dropped;
    session.db().query(
        std::format(R"(DELETE FROM "{0}" WHERE "{1}" = ANY ($1) AND "COLUMN_NAME" = ANY ($2)
                       RETURNING "COLUMN_NAME", "{1}")",
                    statistics, key),
        {chunk, names}, [&](const Row& row) { dropped[row.text(0)].push_back(row.integer(1)); });
    for (const auto& [name, ids] : dropped) {
      session.db().execute(unlist, {ids, name});
    }
  });
}

}  // namespace metasync::catalog::postgres
