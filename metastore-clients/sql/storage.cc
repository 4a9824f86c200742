#include "sql/storage.h"

#include <algorithm>

#include "sql/columns.h"
#include "sql/rows.h"

namespace metasync::catalog::sql {
namespace {

constexpr Sequence kStorages{"MStorageDescriptor", "SDS", "SD_ID"};
constexpr Sequence kSerdes{"MSerDeInfo", "SERDES", "SERDE_ID"};
constexpr Sequence kSkewLists{"MStringList", "SKEWED_STRING_LIST", "STRING_LIST_ID"};

/// The lists of skewed values of these descriptors.
Ids skew_lists(Session& session, const Ids& descriptors) {
  return session.db().integers(
      R"(SELECT "STRING_LIST_ID_EID" FROM "SKEWED_VALUES" WHERE "SD_ID_OID" IN ($1)
         UNION SELECT "STRING_LIST_ID_KID" FROM "SKEWED_COL_VALUE_LOC_MAP" WHERE "SD_ID" IN ($1))",
      {descriptors});
}

/// Buckets, sort order and skew. A Hudi table has them only if someone has added them.
void copy_lists(Session& session, Id model, Id first, std::int64_t count) {
  for (const char* table : {"SD_PARAMS", "BUCKETING_COLS", "SORT_COLS", "SKEWED_COL_NAMES"}) {
    copy_rows(session, table, model, count, {ids_from("SD_ID", first)});
  }
  for (const Id list : skew_lists(session, {model})) {
    const Id lists = session.take_ids(kSkewLists, count);
    for (const char* table : {"SKEWED_STRING_LIST", "SKEWED_STRING_LIST_VALUES"}) {
      copy_rows(session, table, list, count, {ids_from("STRING_LIST_ID", lists)});
    }
    copy_rows(session, "SKEWED_VALUES", list, count,
              {ids_from("STRING_LIST_ID_EID", lists), ids_from("SD_ID_OID", first)});
    copy_rows(session, "SKEWED_COL_VALUE_LOC_MAP", list, count,
              {ids_from("STRING_LIST_ID_KID", lists), ids_from("SD_ID", first)});
  }
}

}  // namespace

StorageIds create_storage(Session& session, const Table& table) {
  const StorageIds ids{.descriptor = session.take_ids(kStorages),
                       .serde = session.take_ids(kSerdes),
                       .columns = copy_descriptor(session, 0)};
  // The metastore reads SERDE_TYPE into a plain int, and writes 0 for none.
  insert_row(session, "SERDES", {{"SERDE_ID", ids.serde}, {"SERDE_TYPE", kZero}});
  insert_row(session, "SDS",
             {{"SD_ID", ids.descriptor},
              {"SERDE_ID", ids.serde},
              {"CD_ID", ids.columns},
              {"LOCATION", table.location},
              {"NUM_BUCKETS", kZero},
              {"IS_COMPRESSED", kZero},
              {"IS_STOREDASSUBDIRECTORIES", kZero}});
  set_formats(session, {ids.descriptor}, {ids.serde}, table.formats);
  return ids;
}

Id copy_storage(Session& session, const Entry& entry, const std::vector<NewPartition>& partitions) {
  const std::int64_t count = std::ssize(partitions);
  const Id first = session.take_ids(kStorages, count);
  const PerCopyColumn serde = ids_from("SERDE_ID", session.take_ids(kSerdes, count));
  copy_rows(session, "SERDES", entry.storage.serde, count, {serde});
  copy_rows(session, "SERDE_PARAMS", entry.storage.serde, count, {serde});
  const auto location = [&](std::int64_t copy) {
    return partitions[static_cast<std::size_t>(copy)].location;
  };
  copy_rows(session, "SDS", entry.storage.descriptor, count,
            {ids_from("SD_ID", first), serde, {"LOCATION", location}});
  copy_lists(session, entry.storage.descriptor, first, count);
  return first;
}

void set_columns(Session& session, const Ids& descriptors, Id columns) {
  session.db().execute(R"(UPDATE "SDS" SET "CD_ID" = $2 WHERE "SD_ID" IN ($1))",
                       {descriptors, columns});
}

void set_formats(Session& session, const Ids& descriptors, const Ids& serdes,
                 const Formats& formats) {
  session.db().execute(
      R"(UPDATE "SERDES" SET "SLIB" = $2 WHERE "SERDE_ID" IN ($1) AND coalesce("SLIB", '') <> $2)",
      {serdes, formats.serde});
  session.db().execute(
      R"(UPDATE "SDS" SET "INPUT_FORMAT" = nullif($2, ''), "OUTPUT_FORMAT" = nullif($3, '')
         WHERE "SD_ID" IN ($1)
           AND (coalesce("INPUT_FORMAT", '') <> $2 OR coalesce("OUTPUT_FORMAT", '') <> $3))",
      {descriptors, formats.input, formats.output});
}

void set_serde_parameters(Session& session, const Ids& serdes, const Properties& parameters) {
  for (const auto& [key, value] : parameters) {
    const Ids having =
        distinct(session.db().integers(std::format(R"(SELECT "SERDE_ID" FROM "SERDE_PARAMS"
                       WHERE "SERDE_ID" IN ($1) AND "PARAM_KEY" = $2 AND "PARAM_VALUE" = {}$3)",
                                                   session.dialect().fragments().exactly),
                                       {serdes, key, value}));
    Ids lacking;
    std::ranges::set_difference(serdes, having, std::back_inserter(lacking));
    if (!lacking.empty()) {
      session.dialect().put_parameters(session.db(), "SERDE_PARAMS", "SERDE_ID", lacking,
                                       {{key, value}});
    }
  }
}

void delete_storage(Session& session, const Ids& descriptors) {
  const Ids lists = skew_lists(session, descriptors);
  const Ids serdes =
      session.db().integers(R"(SELECT "SERDE_ID" FROM "SDS" WHERE "SD_ID" IN ($1))", {descriptors});
  delete_rows(session, {"SKEWED_VALUES"}, "STRING_LIST_ID_EID", lists);
  delete_rows(session,
              {"SD_PARAMS", "BUCKETING_COLS", "SORT_COLS", "SKEWED_COL_NAMES",
               "SKEWED_COL_VALUE_LOC_MAP", "COLUMNS_OLD", "SDS"},
              "SD_ID", descriptors);
  delete_rows(session, {"SKEWED_STRING_LIST_VALUES", "SKEWED_STRING_LIST"}, "STRING_LIST_ID",
              lists);
  delete_rows(session, {"SERDE_PARAMS", "SERDES"}, "SERDE_ID", serdes);
}

}  // namespace metasync::catalog::sql
