#include "sql/columns.h"

#include <algorithm>
#include <format>
#include <map>

#include <nlohmann/json.hpp>

#include "metasync/catalog/hive_type.h"
#include "sql/rows.h"

namespace metasync::catalog::sql {
namespace {

constexpr Sequence kDescriptors{"MColumnDescriptor", "CDS", "CD_ID"};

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
  // After a schema change through Thrift, each partition has a descriptor of its own. The server
  // finds the equal ones, so that each list is sent once.
  std::vector<ColumnGroup> groups;
  for_chunks(descriptors, [&](const Ids& chunk) {
    std::map<std::string, Id> model_of_list;
    std::map<Id, ColumnGroup> by_model;
    session.db().query(
        session.dialect().fragments().column_lists_query, {chunk}, [&](const Row& row) {
          const Id model = model_of_list.try_emplace(row.text(1), row.integer(0)).first->second;
          by_model[model].descriptors.push_back(row.integer(0));
        });
    const auto models = by_model | std::views::keys | std::ranges::to<Ids>();
    session.db().query(
        R"(SELECT "CD_ID", "COLUMN_NAME", "TYPE_NAME", "COMMENT" FROM "COLUMNS_V2"
           WHERE "CD_ID" IN ($1) ORDER BY "INTEGER_IDX")",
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
  insert_row(session, "CDS", {{"CD_ID", id}});
  copy_rows(session, "COLUMNS_V2", model, 1, {ids_from("CD_ID", id)});
  return id;
}

void rewrite_columns(Session& session, const ColumnGroup& group, std::span<const Column> columns) {
  Connection& db = session.db();
  const std::vector<std::string> removed = lost_names(group.columns, columns, /*or_retyped=*/false);
  std::vector<std::pair<Id, Column>> added;
  std::vector<std::pair<Id, Column>> changed;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (i >= group.columns.size() || columns[i] != group.columns[i]) {
      (std::ranges::contains(group.columns, columns[i].name, &Column::name) ? changed : added)
          .emplace_back(i, columns[i]);
    }
  }
  const auto write = [&](const Ids& chunk) {
    if (!removed.empty()) {
      db.execute(R"(DELETE FROM "COLUMNS_V2" WHERE "CD_ID" IN ($1) AND "COLUMN_NAME" IN ($2))",
                 {chunk, removed});
    }
    for (const auto& [position, column] : changed) {
      // A comment that was null stays null, as it does through Thrift.
      db.execute(R"(UPDATE "COLUMNS_V2" SET "TYPE_NAME" = $3, "INTEGER_IDX" = $4,
                      "COMMENT" = CASE WHEN "COMMENT" IS NULL THEN nullif($5, '') ELSE $5 END
                    WHERE "CD_ID" IN ($1) AND "COLUMN_NAME" = $2)",
                 {chunk, column.name, column.type, position, column.comment});
    }
    db.load("COLUMNS_V2", R"("CD_ID", "COLUMN_NAME", "TYPE_NAME", "COMMENT", "INTEGER_IDX")",
            [&](const Connection::AddRow& add) {
              for (const Id id : chunk) {
                for (const auto& [position, column] : added) {
                  add(Values{id, column.name, column.type, column.comment, position});
                }
              }
            });
  };
  for_chunks(group.descriptors, write, 1 + (kChunkSize / (1 + (added.size() / 10))));
}

void release_descriptors(Session& session, Ids descriptors) {
  // Before Hive 4 there is no index for the foreign-key check, so each deletion scans SDS.
  const std::size_t size = session.schema().is_indexed("SDS", "CD_ID") ? kChunkSize : 20;
  const auto release = [&](const Ids& chunk) {
    const Ids unused = session.db().integers(
        R"(SELECT "CD_ID" FROM "CDS" d WHERE "CD_ID" IN ($1)
           AND (SELECT 1 FROM "SDS" s WHERE s."CD_ID" = d."CD_ID" LIMIT 1) IS NULL)",
        {chunk});
    delete_rows(session, {"COLUMNS_V2", "CDS"}, "CD_ID", unused);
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
           replace(replace(replace("PARAM_VALUE", $2, ''), $3, ''), $4, '')
         WHERE "{}" IN ($1) AND "PARAM_KEY" = 'COLUMN_STATS_ACCURATE')",
      of_table ? "TABLE_PARAMS" : "PARTITION_PARAMS", key);
  const std::string stale =
      std::format(R"(FROM "{}" WHERE "{}" IN ($1) AND "COLUMN_NAME" IN ($2))", statistics, key);
  for_chunks(owners, [&](const Ids& chunk) {
    std::map<std::string, Ids> dropped;
    session.db().query(std::format(R"(SELECT "COLUMN_NAME", "{}" {})", key, stale), {chunk, names},
                       [&](const Row& row) { dropped[row.text(0)].push_back(row.integer(1)); });
    session.db().execute("DELETE " + stale, {chunk, names});
    for (const auto& [name, ids] : dropped) {
      const std::string item = nlohmann::json(name).dump() + R"(:"true")";
      session.db().execute(unlist, {ids, item + ",", "," + item, item});
    }
  });
}

}  // namespace metasync::catalog::sql
