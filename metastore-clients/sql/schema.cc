#include "sql/schema.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::catalog::sql {
namespace {

constexpr auto kKnownVersions =
    std::to_array<std::string_view>({"2.3.0", "3.1.0", "4.0.0", "4.1.0", "4.2.0"});

constexpr std::string_view kRequiredTables =
    "VERSION,SEQUENCE_TABLE,DBS,TBLS,TABLE_PARAMS,PARTITION_KEYS,SDS,SERDES,SERDE_PARAMS,CDS,"
    "COLUMNS_V2,PARTITIONS,PARTITION_KEY_VALS,PARTITION_PARAMS,SD_PARAMS,BUCKETING_COLS,SORT_COLS,"
    "SKEWED_COL_NAMES,SKEWED_VALUES,SKEWED_COL_VALUE_LOC_MAP,SKEWED_STRING_LIST,"
    "SKEWED_STRING_LIST_VALUES";
constexpr std::string_view kOptionalTables =
    "CTLGS,COLUMNS_OLD,DATABASE_PARAMS,IDXS,KEY_CONSTRAINTS,MV_TABLES_USED,NOTIFICATION_LOG,"
    "NOTIFICATION_SEQUENCE,"
    "PART_COL_PRIVS,PART_COL_STATS,PART_PRIVS,TAB_COL_STATS,TBL_COL_PRIVS,TBL_PRIVS";

}  // namespace

std::string Schema::read_version(Connection& db) {
  return text::join(db.texts(R"(SELECT DISTINCT "SCHEMA_VERSION" FROM "VERSION" ORDER BY 1)"),
                    ", ");
}

Schema::Schema(Connection& db, const Dialect& dialect) {
  db.query(dialect.fragments().columns_query,
           {std::format("{},{}", kRequiredTables, kOptionalTables)}, [&](const Row& row) {
             tables_[row.text(0)][row.text(1)] = {.width = static_cast<std::size_t>(row.integer(2)),
                                                  .is_indexed = row.boolean(3),
                                                  .encoding = row.text(4)};
           });
  if (has("VERSION")) {
    version_ = read_version(db);
    if (!std::ranges::contains(kKnownVersions, version_)) {
      throw CatalogRefusal(std::format(
          "The metastore's database at {} has the schema version {:?}, and metasync knows only "
          "{:n:s}. Use --sync-mode hms, which works with any version.",
          db.place(), version_, kKnownVersions));
    }
  }
  for (const std::string_view table : text::split(kRequiredTables, ',')) {
    if (!has(table)) {
      throw CatalogRefusal(std::format(
          "The database at {} shows no table {:?}, so it is not a whole metastore's. Check the "
          "database in --jdbc-url, any currentSchema there, and the user's rights.",
          db.place(), table));
    }
  }
}

const Schema::Field* Schema::find(std::string_view table, std::string_view column) const {
  const auto fields = tables_.find(table);
  if (fields == tables_.end()) {
    return nullptr;
  }
  const auto field = fields->second.find(column);
  return field == fields->second.end() ? nullptr : &field->second;
}

bool Schema::has(std::string_view table, std::string_view column) const {
  return find(table, column) != nullptr;
}

bool Schema::is_indexed(std::string_view table, std::string_view column) const {
  const Field* field = find(table, column);
  return field != nullptr && field->is_indexed;
}

std::string_view Schema::encoding(std::string_view table, std::string_view column) const {
  const Field* field = find(table, column);
  return field == nullptr ? std::string_view() : field->encoding;
}

Limits Schema::limits() const {
  Limits limits;
  const auto lower = [&](std::size_t& limit, std::string_view table, std::string_view column) {
    if (const Field* field = find(table, column); field != nullptr && field->width > 0) {
      limit = std::min(limit, field->width);
    }
  };
  lower(limits.name, "DBS", "NAME");
  lower(limits.name, "TBLS", "TBL_NAME");
  lower(limits.name, "PARTITION_KEYS", "PKEY_NAME");
  lower(limits.column_name, "COLUMNS_V2", "COLUMN_NAME");
  lower(limits.comment, "COLUMNS_V2", "COMMENT");
  lower(limits.comment, "PARTITION_KEYS", "PKEY_COMMENT");
  lower(limits.partition_value, "PARTITION_KEY_VALS", "PART_KEY_VAL");
  lower(limits.partition_name, "PARTITIONS", "PART_NAME");
  lower(limits.location, "SDS", "LOCATION");
  lower(limits.parameter_key, "TABLE_PARAMS", "PARAM_KEY");
  lower(limits.parameter_key, "SERDE_PARAMS", "PARAM_KEY");
  return limits;
}

std::vector<std::string> Schema::columns_of(std::string_view table) const {
  const auto found = tables_.find(table);
  return found == tables_.end() ? std::vector<std::string>()
                                : found->second | std::views::keys | std::ranges::to<std::vector>();
}

}  // namespace metasync::catalog::sql
