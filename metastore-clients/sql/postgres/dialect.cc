#include "sql/dialect.h"

#include <algorithm>
#include <format>
#include <limits>
#include <ranges>

#include "metasync/module.h"
#include "sql/postgres/connection.h"

namespace metasync::catalog::postgres {
namespace {

using sql::Connection;
using sql::Id;
using sql::Ids;

/// The time that the server has to report its own timeout, before we hang up.
constexpr std::chrono::seconds kGrace(1);

constexpr sql::Dialect::Fragments kFragments{
    .server = "PostgreSQL",
    .row_lock = "FOR NO KEY UPDATE",
    // A varchar's type modifier is its length plus four.
    .columns_query = R"(
      SELECT t.name, a.attname,
             CASE WHEN a.atttypid = 'varchar'::regtype THEN greatest(a.atttypmod - 4, 0) END,
             a.attnum = ANY (t.indexed),
             nullif(nullif(current_setting('server_encoding'), 'UTF8'), 'SQL_ASCII')
      FROM (SELECT name, id,
                   ARRAY(SELECT indkey[0] FROM pg_index WHERE indrelid = id AND indisvalid) indexed
            FROM unnest(string_to_array($1, ',')) name,
                 LATERAL (SELECT to_regclass(quote_ident(name))::oid AS id OFFSET 0) found
            OFFSET 0) t
      JOIN pg_attribute a ON a.attrelid = t.id AND a.attnum > 0 AND NOT a.attisdropped)",
    .column_lists_query = R"(
      SELECT d."CD_ID", min(d."CD_ID") OVER (PARTITION BY (
        SELECT string_agg(concat_ws(chr(1), "COLUMN_NAME", "TYPE_NAME", coalesce("COMMENT", '')),
                          chr(2) ORDER BY "INTEGER_IDX") COLLATE "C"
        FROM "COLUMNS_V2" c WHERE c."CD_ID" = d."CD_ID"))
      FROM "CDS" d WHERE d."CD_ID" IN ($1))",
    // LIMIT holds the planner to that, whatever it believes of the tables' sizes.
    .join_storage =
        R"(LEFT JOIN LATERAL (SELECT * FROM "SDS" WHERE "SD_ID" = p."SD_ID" LIMIT 1) s ON true)",
    // The default compression would take longer than the rest of a load.
    .before_long_text = R"(SELECT set_config(name, 'lz4', true) FROM pg_settings
                           WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals))",
    .names_per_query = 25'000};

class Dialect final : public sql::Dialect {
 public:
  explicit Dialect(const Endpoint& endpoint)
      : options_(connection_options(endpoint)), timeout_(endpoint.call_timeout) {}

  [[nodiscard]] const Fragments& fragments() const override { return kFragments; }

  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return postgres::connect(options_, timeout_ + kGrace);
  }

  void begin(Connection& db, bool writes) const override {
    db.execute(std::format("BEGIN ISOLATION LEVEL {}; {}",
                           writes ? "READ COMMITTED" : "REPEATABLE READ READ ONLY", settings(db)));
  }

  void lock(Connection& db, std::int64_t key) const override {
    db.execute("SELECT pg_advisory_xact_lock($1)", {key});
  }

  // NEXT_VAL is the first id that nobody has reserved, and its row appears on first use. The commit
  // need not wait for the disk: any commit that depends on it comes later in the log.
  Id reserve(Connection& db, const sql::Sequence& sequence, std::int64_t count) const override {
    const std::string statements = std::format(
        R"(SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off; {4}
           INSERT INTO "SEQUENCE_TABLE" AS s ("SEQUENCE_NAME", "NEXT_VAL")
           SELECT 'org.apache.hadoop.hive.metastore.model.{0}', coalesce(max("{2}"), 0) + 1 + {3}
           FROM "{1}"
           ON CONFLICT ("SEQUENCE_NAME")
           DO UPDATE SET "NEXT_VAL" = greatest(s."NEXT_VAL" + {3}, excluded."NEXT_VAL")
           RETURNING "NEXT_VAL" - {3})",
        sequence.model, sequence.table, sequence.column, count, settings(db));
    return db.integers(statements).at(0);
  }

  bool can_encode(Connection& db, std::string_view /*encoding*/,
                  std::string_view text) const override {
    db.execute("SAVEPOINT encoding");
    bool is_held = true;
    try {
      db.execute("SELECT $1::text", {text});
    } catch (const sql::Failure& failure) {
      if (failure.kind != sql::Failure::Kind::bad_text) {
        throw;
      }
      is_held = false;
    }
    db.execute("ROLLBACK TO encoding; RELEASE encoding");
    return is_held;
  }

  // Before Hive 4 there is also an index on TBL_ID alone. The planner takes it for a table that its
  // statistics don't know yet, and reads every partition for each name. It can't for a row range.
  [[nodiscard]] std::string partitions_named(bool is_name_indexed) const override {
    return std::format(
        R"(unnest($2::text[]) name CROSS JOIN LATERAL
           (SELECT "PART_ID", "SD_ID", "PART_NAME" FROM "PARTITIONS" WHERE {} LIMIT 1) p)",
        is_name_indexed
            ? R"(("PART_NAME", "TBL_ID") BETWEEN (name, $1::bigint) AND (name, $1::bigint))"
            : R"("TBL_ID" = $1 AND "PART_NAME" = name)");
  }

  void put_parameters(Connection& db, std::string_view table, std::string_view owner_column,
                      const Ids& owners, const Properties& parameters) const override {
    db.execute(std::format(R"(INSERT INTO "{0}" ("{1}", "PARAM_KEY", "PARAM_VALUE")
                              SELECT * FROM unnest($1::bigint[]) id, unnest($2::text[], $3::text[])
                              ON CONFLICT ("{1}", "PARAM_KEY")
                              DO UPDATE SET "PARAM_VALUE" = excluded."PARAM_VALUE")",
                           table, owner_column),
               {owners, parameters | std::views::keys | std::ranges::to<std::vector>(),
                parameters | std::views::values | std::ranges::to<std::vector>()});
  }

  void set_locations(Connection& db, const Ids& descriptors,
                     const std::vector<std::string>& locations) const override {
    db.execute(R"(UPDATE "SDS" SET "LOCATION" = location
                  FROM unnest($1::bigint[], $2::text[]) wanted (id, location)
                  WHERE "SD_ID" = id AND "SD_ID" IN ($1))",
               {descriptors, locations});
  }

 private:
  /// All are local to the transaction, so that a pooler hands none of them on.
  [[nodiscard]] std::string settings(const Connection& db) const {
    const auto limit =
        std::clamp<std::int64_t>(timeout_.count(), 2, std::numeric_limits<int>::max());
    // Plans, those of foreign-key checks too, are made from statistics that know nothing of the
    // rows being loaded. One that scans a "small" table makes a load quadratic.
    return std::format(
        "SET LOCAL statement_timeout = {0}; SET LOCAL lock_timeout = {1}; "
        "SET LOCAL idle_in_transaction_session_timeout = {0}; SET LOCAL enable_seqscan = off;{2}",
        limit, limit * 9 / 10, db.version() >= 11 ? " SET LOCAL jit = off;" : "");
  }

  Options options_;
  std::chrono::milliseconds timeout_;
};

}  // namespace
}  // namespace metasync::catalog::postgres

/// The entry of the module `postgres`. The caller owns the catalog. Throws ConfigError.
METASYNC_MODULE_ENTRY metasync::catalog::MetaSyncOperations* metasync_postgres_catalog(
    const metasync::catalog::Endpoint& endpoint) {
  namespace catalog = metasync::catalog;
  return catalog::sql::make_catalog(endpoint,
                                    std::make_unique<catalog::postgres::Dialect>(endpoint))
      .release();
}
