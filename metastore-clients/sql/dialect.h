#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/connect.h"
#include "sql/connection.h"

namespace metasync::catalog::sql {

/// One of the metastore's id sequences, and the column that it numbers.
struct Sequence {
  std::string_view model;
  std::string_view table;
  std::string_view column;
};

/// All that differs between the databases that a metastore runs on. The rest of this folder is
/// plain SQL.
class Dialect {
 public:
  /// Names and parts of statements.
  struct Fragments {
    std::string_view server;    // Its name in messages.
    std::string_view row_lock;  // Ends a SELECT, and keeps others from changing its rows.
    /// A statement that gives each column of the tables in $1, a list with commas: the table, the
    /// column, its width if it has one, whether an index starts with it, and its encoding unless
    /// that holds any text.
    std::string_view columns_query;
    /// A statement that gives each row of CDS in the list $1: its id, and a short text that is
    /// equal for equal column lists.
    std::string_view column_lists_query;
    /// Joins the row `s` of SDS to each row `p` by SD_ID, with one look-up each.
    std::string_view join_storage;
    /// Goes before text that must be compared byte by byte. If it is not empty, the database may
    /// ignore letter case or trailing spaces in other comparisons, those of unique keys too.
    std::string_view exactly;
    /// A statement for a transaction that is about to write much text. May be empty.
    std::string_view before_long_text;
    std::size_t names_per_query = 0;  // For `partitions_named`.
  };

  virtual ~Dialect() = default;

  [[nodiscard]] virtual const Fragments& fragments() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Connection> connect() const = 0;

  /// One that only reads sees one snapshot. One that writes sees what others have committed.
  virtual void begin(Connection& db, bool writes) const = 0;
  /// Waits for a lock of our own, which is held at least until the transaction ends.
  virtual void lock(Connection& db, std::int64_t key) const = 0;
  /// Called for each after that.
  virtual void unlock(Connection& /*db*/, std::int64_t /*key*/) const {}
  /// Reserves ids as a metastore does, and commits. Returns the first.
  [[nodiscard]] virtual Id reserve(Connection& db, const Sequence& sequence,
                                   std::int64_t count) const = 0;

  /// Whether an encoding of the database's holds the text. The transaction goes on either way.
  [[nodiscard]] virtual bool can_encode(Connection& db, std::string_view encoding,
                                        std::string_view text) const = 0;

  /// The rows `p` of PARTITIONS that are of the table $1 and have a name in the list $2, for a FROM
  /// clause.
  [[nodiscard]] virtual std::string partitions_named(bool is_name_indexed) const = 0;
  /// Gives each owner these parameters, whether it has them or not.
  virtual void put_parameters(Connection& db, std::string_view table, std::string_view owner_column,
                              const Ids& owners, const Properties& parameters) const = 0;
  /// Gives each row of SDS its own location.
  virtual void set_locations(Connection& db, const Ids& descriptors,
                             const std::vector<std::string>& locations) const = 0;
};

/// The back end that writes straight to a metastore's database.
[[nodiscard]] std::unique_ptr<MetaSyncOperations> make_catalog(const Endpoint& endpoint,
                                                               std::unique_ptr<Dialect> dialect);

}  // namespace metasync::catalog::sql
