#include "sql/event_records.h"

#include <format>
#include <ranges>

#include "metasync/text.h"
#include "sql/rows.h"
#include "sql/thrift_json.h"

namespace metasync::catalog::sql {
namespace {

namespace json = thrift_json;
using json::Typed;

/// The JSON of the items of a list or map, by the id of their owner.
using Items = std::map<Id, std::vector<std::string>>;
using Item = std::string (*)(const Row&);

/// Stands for text that is filled in later. JSON never holds it.
constexpr char kGap = '\0';

Typed text_at(const Row& row, std::size_t column) { return json::text(row.fields.at(column)); }

std::string as_text(const Row& row) { return json::text(row.text(1)).json; }
std::string as_pair(const Row& row) { return as_text(row) + ":" + json::text(row.text(2)).json; }
std::string as_column(const Row& row) {
  return json::record({{1, text_at(row, 1)}, {2, text_at(row, 2)}, {3, text_at(row, 3)}}).json;
}
std::string as_order(const Row& row) {
  return json::record({{1, text_at(row, 1)}, {2, json::i32(row.integer(2))}}).json;
}

Items read_items(Session& session, std::string_view table, std::string_view owner_column,
                 const Ids& owners, std::string_view columns, Item item) {
  Items items;
  const std::string sql = std::format(
      "SELECT {0:?}, {1} FROM {2:?} WHERE {0:?} IN ($1) ORDER BY {3}", owner_column, columns, table,
      session.schema().has(table, "INTEGER_IDX") ? R"("INTEGER_IDX")" : "2");
  session.db().query(sql, {owners},
                     [&](const Row& row) { items[row.integer(0)].push_back(item(row)); });
  return items;
}

Items read_parameters(Session& session, std::string_view table, std::string_view owner_column,
                      const Ids& owners) {
  return read_items(session, table, owner_column, owners, R"("PARAM_KEY", "PARAM_VALUE")", as_pair);
}

/// Each of the columns, or NULL for one that this version of the schema lacks.
std::string columns_of(Session& session, std::string_view table, std::string_view names) {
  std::vector<std::string> columns;
  for (const std::string_view name : text::split(names, ' ')) {
    columns.push_back(session.schema().has(table, name) ? std::format("{:?}", name) : "NULL");
  }
  return text::join(columns, ", ");
}

/// Visits those columns of the rows whose first one is among `ids`.
void read_rows(Session& session, std::string_view table, std::string_view names, const Ids& ids,
               const Connection::Visit& visit) {
  session.db().query(
      std::format("SELECT {} FROM {:?} WHERE {:?} IN ($1)", columns_of(session, table, names),
                  table, names.substr(0, names.find(' '))),
      {ids}, visit);
}

Typed owner_type(const Row& row, std::size_t column) {
  const std::string name = row.text(column);
  return json::i32(1 + static_cast<int>(name == "ROLE") + (2 * static_cast<int>(name == "GROUP")));
}

Typed from_version(Session& session, int version, Typed value) {
  return session.schema().major_version() >= version ? std::move(value) : Typed();
}

std::map<Id, Typed> read_serdes(Session& session, const Ids& ids) {
  Items parameters = read_parameters(session, "SERDE_PARAMS", "SERDE_ID", ids);
  std::map<Id, Typed> serdes;
  read_rows(session, "SERDES",
            "SERDE_ID NAME SLIB DESCRIPTION SERIALIZER_CLASS DESERIALIZER_CLASS SERDE_TYPE", ids,
            [&](const Row& row) {
              serdes[row.integer(0)] =
                  json::record({{1, text_at(row, 1)},
                                {2, text_at(row, 2)},
                                {3, json::map(parameters[row.integer(0)])},
                                {4, text_at(row, 3)},
                                {5, text_at(row, 4)},
                                {6, text_at(row, 5)},
                                {7, row.integer(6) > 0 ? json::i32(row.integer(6)) : Typed()}});
            });
  return serdes;
}

/// Without the locations of skewed values, which a map in this protocol can't hold.
std::map<Id, Typed> read_skew(Session& session, const Ids& ids) {
  Items names =
      read_items(session, "SKEWED_COL_NAMES", "SD_ID", ids, R"("SKEWED_COL_NAME")", as_text);
  Items lists = read_items(session, "SKEWED_VALUES", "SD_ID_OID", ids, R"("STRING_LIST_ID_EID")",
                           [](const Row& row) { return row.text(1); });
  std::map<Id, Typed> skew;
  for (const Id id : ids) {
    for (std::string& list : lists[id]) {
      const Id list_id = text::to_integer(list).value_or(0);
      list = json::list("str", read_items(session, "SKEWED_STRING_LIST_VALUES", "STRING_LIST_ID",
                                          {list_id}, R"("STRING_LIST_VALUE")", as_text)[list_id])
                 .json;
    }
    skew[id] = json::record({{1, json::list("str", names[id])},
                             {2, json::list("lst", lists[id])},
                             {3, json::map({}, "lst")}});
  }
  return skew;
}

std::map<Id, Typed> read_storage(Session& session, const Ids& ids, bool with_locations = true) {
  Ids serde_ids;
  Ids column_ids;
  read_rows(session, "SDS", "SD_ID SERDE_ID CD_ID", ids, [&](const Row& row) {
    serde_ids.push_back(row.integer(1));
    column_ids.push_back(row.integer(2));
  });
  std::map<Id, Typed> serdes = read_serdes(session, serde_ids);
  std::map<Id, Typed> skew = read_skew(session, ids);
  Items columns = read_items(session, "COLUMNS_V2", "CD_ID", distinct(column_ids),
                             R"("COLUMN_NAME", "TYPE_NAME", "COMMENT")", as_column);
  Items buckets =
      read_items(session, "BUCKETING_COLS", "SD_ID", ids, R"("BUCKET_COL_NAME")", as_text);
  Items order =
      read_items(session, "SORT_COLS", "SD_ID", ids, R"("COLUMN_NAME", "ORDER")", as_order);
  Items parameters = read_parameters(session, "SD_PARAMS", "SD_ID", ids);
  std::map<Id, Typed> storage;
  read_rows(session, "SDS",
            "SD_ID CD_ID LOCATION INPUT_FORMAT OUTPUT_FORMAT IS_COMPRESSED NUM_BUCKETS SERDE_ID "
            "IS_STOREDASSUBDIRECTORIES",
            ids, [&](const Row& row) {
              const Id id = row.integer(0);
              storage[id] =
                  json::record({{1, json::list("rec", columns[row.integer(1)])},
                                {2, with_locations ? text_at(row, 2) : Typed{"str", {kGap}}},
                                {3, text_at(row, 3)},
                                {4, text_at(row, 4)},
                                {5, json::boolean(row.boolean(5))},
                                {6, json::i32(row.integer(6))},
                                {7, serdes[row.integer(7)]},
                                {8, json::list("str", buckets[id])},
                                {9, json::list("rec", order[id])},
                                {10, json::map(parameters[id])},
                                {11, skew[id]},
                                {12, json::boolean(row.boolean(8))}});
            });
  return storage;
}

struct PartitionParts {
  std::string values;
  std::int64_t created = 0;
  std::int64_t accessed = 0;
  Typed storage;
  std::vector<std::string> parameters;
  std::int64_t write_id = 0;
};

std::string partition_json(Session& session, const Entry& entry, PartitionParts parts) {
  return json::record({{1, {"lst", std::move(parts.values)}},
                       {2, json::text(entry.table.name.database)},
                       {3, json::text(entry.table.name.table)},
                       {4, json::i32(parts.created)},
                       {5, json::i32(parts.accessed)},
                       {6, std::move(parts.storage)},
                       {7, json::map(parts.parameters)},
                       {9, from_version(session, 3, json::text(session.catalog()))},
                       {10, from_version(session, 4, json::i64(parts.write_id))}})
      .json;
}

}  // namespace

std::string database_record(Session& session, Id database) {
  Items parameters = read_parameters(session, "DATABASE_PARAMS", "DB_ID", {database});
  Typed record;
  read_rows(session, "DBS",
            "DB_ID NAME DESC DB_LOCATION_URI OWNER_NAME OWNER_TYPE CTLG_NAME CREATE_TIME "
            "DB_MANAGED_LOCATION_URI TYPE",
            {database}, [&](const Row& row) {
              record = json::record(
                  {{1, text_at(row, 1)},
                   {2, text_at(row, 2)},
                   {3, text_at(row, 3)},
                   {4, json::map(parameters[database])},
                   {6, text_at(row, 4)},
                   {7, owner_type(row, 5)},
                   {8, text_at(row, 6)},
                   {9, from_version(session, 4, json::i32(row.integer(7)))},
                   {10, text_at(row, 8)},
                   {11, from_version(session, 4, json::i32(row.text(9) == "REMOTE" ? 2 : 1))}});
            });
  return record.json;
}

std::string table_record(Session& session, const Entry& entry) {
  const Ids own{entry.id};
  Items keys = read_items(session, "PARTITION_KEYS", "TBL_ID", own,
                          R"("PKEY_NAME", "PKEY_TYPE", "PKEY_COMMENT")", as_column);
  Items parameters = read_parameters(session, "TABLE_PARAMS", "TBL_ID", own);
  const Typed storage = read_storage(session, {entry.storage.descriptor})[entry.storage.descriptor];
  Typed record;
  read_rows(session, "TBLS",
            "TBL_ID OWNER CREATE_TIME LAST_ACCESS_TIME RETENTION TBL_TYPE IS_REWRITE_ENABLED "
            "OWNER_TYPE WRITE_ID",
            own, [&](const Row& row) {
              record = json::record({{1, json::text(entry.table.name.table)},
                                     {2, json::text(entry.table.name.database)},
                                     {3, text_at(row, 1)},
                                     {4, json::i32(row.integer(2))},
                                     {5, json::i32(row.integer(3))},
                                     {6, json::i32(row.integer(4))},
                                     {7, storage},
                                     {8, json::list("rec", keys[entry.id])},
                                     {9, json::map(parameters[entry.id])},
                                     {12, text_at(row, 5)},
                                     {15, json::boolean(row.boolean(6))},
                                     {17, from_version(session, 3, json::text(session.catalog()))},
                                     {18, from_version(session, 3, owner_type(row, 7))},
                                     {19, from_version(session, 4, json::i64(row.integer(8)))},
                                     {25, from_version(session, 4, json::i64(entry.id))}});
            });
  return record.json;
}

std::map<Id, PartitionRecord> partition_records(Session& session, const Entry& entry,
                                                const Ids& partitions) {
  Ids storage_ids;
  read_rows(session, "PARTITIONS", "PART_ID SD_ID", partitions,
            [&](const Row& row) { storage_ids.push_back(row.integer(1)); });
  std::map<Id, Typed> storage = read_storage(session, storage_ids);
  Items values = read_items(session, "PARTITION_KEY_VALS", "PART_ID", partitions,
                            R"("PART_KEY_VAL")", [](const Row& row) { return row.text(1); });
  Items parameters = read_parameters(session, "PARTITION_PARAMS", "PART_ID", partitions);
  std::map<Id, PartitionRecord> records;
  read_rows(session, "PARTITIONS", "PART_ID CREATE_TIME LAST_ACCESS_TIME SD_ID WRITE_ID",
            partitions, [&](const Row& row) {
              const Id id = row.integer(0);
              records[id] = {values[id], partition_json(session, entry,
                                                        {.values = values_json(values[id]),
                                                         .created = row.integer(1),
                                                         .accessed = row.integer(2),
                                                         .storage = storage[row.integer(3)],
                                                         .parameters = parameters[id],
                                                         .write_id = row.integer(4)})};
            });
  return records;
}

std::array<std::string, 3> new_partition_pieces(Session& session, const Entry& entry,
                                                std::int64_t time) {
  const Id model = entry.storage.descriptor;
  const std::string whole =
      partition_json(session, entry,
                     {.values = {kGap},
                      .created = time,
                      .storage = read_storage(session, {model}, /*with_locations=*/false)[model],
                      .parameters = {std::format(R"("{}":"{}")", kDdlTimeKey, time)}});
  const std::vector<std::string_view> pieces = text::split(whole, kGap);
  return {std::string(pieces.at(0)), std::string(pieces.at(1)), std::string(pieces.at(2))};
}

std::string values_json(const PartitionValues& values) {
  std::vector<std::string> items;
  for (const std::string& value : values) {
    items.push_back(json::text(value).json);
  }
  return json::list("str", items).json;
}

}  // namespace metasync::catalog::sql
