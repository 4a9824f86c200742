#include "sql/dialect.h"

#include <format>
#include <ranges>

#include "metasync/module.h"
#include "sql/mysql/connection.h"

namespace metasync::catalog::mysql {
namespace {

using sql::Id;
using sql::Ids;
using sql::Values;

constexpr sql::Dialect::Fragments kFragments{
    .server = "MySQL",
    // A stronger lock would keep the metastore from adding partitions, which refer to the row.
    .row_lock = "LOCK IN SHARE MODE",
    // A server may keep the names of tables in lower case.
    .columns_query = R"(
      SELECT upper(TABLE_NAME), upper(COLUMN_NAME),
             CASE WHEN DATA_TYPE = 'varchar' THEN CHARACTER_MAXIMUM_LENGTH END, COLUMN_KEY <> '',
             nullif(CHARACTER_SET_NAME, 'utf8mb4')
      FROM information_schema.COLUMNS
      WHERE TABLE_SCHEMA = database() AND find_in_set(upper(TABLE_NAME), $1))",
    .column_lists_query = R"(
      SELECT d."CD_ID", (
        SELECT sha2(group_concat(hex("COLUMN_NAME"), ' ', coalesce(hex("TYPE_NAME"), ''), ' ',
                                 coalesce(hex("COMMENT"), '') ORDER BY "INTEGER_IDX"), 256)
        FROM "COLUMNS_V2" c WHERE c."CD_ID" = d."CD_ID")
      FROM "CDS" d WHERE d."CD_ID" IN ($1))",
    .join_storage = R"(LEFT JOIN "SDS" s ON s."SD_ID" = p."SD_ID")",
    .exactly = "BINARY ",
    // MariaDB plans a list of 1,000 as a join, which may read every partition of the table.
    .names_per_query = 900};

class Dialect final : public sql::Dialect {
 public:
  explicit Dialect(const Endpoint& endpoint)
      : options_(connection_options(endpoint)), endpoint_(endpoint) {}

  [[nodiscard]] const Fragments& fragments() const override { return kFragments; }

  [[nodiscard]] std::unique_ptr<sql::Connection> connect() const override {
    return mysql::connect(options_, endpoint_);
  }

  void begin(sql::Connection& db, bool writes) const override {
    if (!writes) {
      db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    }
    db.execute("BEGIN");
  }

  // The lock belongs to the connection, and its name to the whole server.
  void lock(sql::Connection& db, std::int64_t key) const override {
    if (!db.has_row("SELECT 1 FROM DUAL WHERE get_lock($1, @@innodb_lock_wait_timeout) = 1",
                    {lock_name(key)})) {
      throw sql::Failure("Lock wait timeout exceeded", sql::Failure::Kind::blocked, false);
    }
  }

  void unlock(sql::Connection& db, std::int64_t key) const override {
    db.execute("DO release_lock($1)", {lock_name(key)});
  }

  // NEXT_VAL is the first id that nobody has reserved, and its row appears on first use.
  Id reserve(sql::Connection& db, const sql::Sequence& sequence,
             std::int64_t count) const override {
    const Id last =
        db.integers(std::format("SELECT max({:?}) FROM {:?}", sequence.column, sequence.table))
            .at(0);
    db.execute(R"(INSERT INTO "SEQUENCE_TABLE" ("SEQUENCE_NAME", "NEXT_VAL")
                  VALUES ($1, last_insert_id($2))
                  ON DUPLICATE KEY UPDATE "NEXT_VAL" = last_insert_id(greatest("NEXT_VAL" + $3, $2)))",
               {std::format("org.apache.hadoop.hive.metastore.model.{}", sequence.model),
                last + 1 + count, count});
    return db.integers("SELECT last_insert_id()").at(0) - count;
  }

  bool can_encode(sql::Connection& db, std::string_view encoding,
                  std::string_view text) const override {
    return db.has_row(
        std::format(
            "SELECT 1 FROM DUAL WHERE hex(convert(convert($1 USING {}) USING utf8mb4)) = hex($1)",
            encoding),
        {text});
  }

  [[nodiscard]] std::string partitions_named(bool /*is_name_indexed*/) const override {
    return R"((SELECT "PART_ID", "SD_ID", "PART_NAME" FROM "PARTITIONS"
               WHERE "TBL_ID" = $1 AND "PART_NAME" IN ($2)) p)";
  }

  void put_parameters(sql::Connection& db, std::string_view table, std::string_view owner_column,
                      const Ids& owners, const Properties& parameters) const override {
    dynamic_cast<Connection&>(db).run_with_rows(
        std::format(R"(INSERT INTO {:?} ({:?}, "PARAM_KEY", "PARAM_VALUE") VALUES )", table,
                    owner_column),
        R"( ON DUPLICATE KEY UPDATE "PARAM_VALUE" = VALUES("PARAM_VALUE"))", [&](const auto& add) {
          for (const Id owner : owners) {
            for (const auto& [key, value] : parameters) {
              add(Values{owner, key, value});
            }
          }
        });
  }

  void set_locations(sql::Connection& db, const Ids& descriptors,
                     const std::vector<std::string>& locations) const override {
    constexpr std::size_t kRowsPerStatement = 200;  // The server searches the cases for each row.
    for (const auto rows :
         std::views::zip(descriptors, locations) | std::views::chunk(kRowsPerStatement)) {
      std::vector<sql::Value> values{rows | std::views::keys | std::ranges::to<Ids>()};
      std::string cases;
      for (const auto& [id, location] : rows) {
        values.emplace_back(location);
        cases += std::format(" WHEN {} THEN ${}", id, values.size());
      }
      db.run(
          std::format(R"(UPDATE "SDS" SET "LOCATION" = CASE "SD_ID"{} END WHERE "SD_ID" IN ($1))",
                      cases),
          values, {});
    }
  }

 private:
  [[nodiscard]] std::string lock_name(std::int64_t key) const {
    return std::format("metasync {} {:.30}", key, options_.database);
  }

  Options options_;
  Endpoint endpoint_;
};

}  // namespace
}  // namespace metasync::catalog::mysql

/// The entry of the module `mysql`. The caller owns the catalog. Throws ConfigError.
METASYNC_MODULE_ENTRY metasync::catalog::MetaSyncOperations* metasync_mysql_catalog(
    const metasync::catalog::Endpoint& endpoint) {
  namespace catalog = metasync::catalog;
  return catalog::sql::make_catalog(endpoint, std::make_unique<catalog::mysql::Dialect>(endpoint))
      .release();
}
