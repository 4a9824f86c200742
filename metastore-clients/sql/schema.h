#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/operations.h"
#include "sql/dialect.h"

namespace metasync::catalog::sql {

/// The shape of one metastore's database. It varies with Hive's version, with the upgrades that it
/// has been through, and with whether DataNucleus made the tables as it needed them.
class Schema {
 public:
  /// Throws CatalogRefusal unless this is a metastore's database, of a version that we know.
  Schema(Connection& db, const Dialect& dialect);

  [[nodiscard]] static std::string read_version(Connection& db);

  [[nodiscard]] const std::string& version() const { return version_; }
  /// Of Hive: 2, 3 or 4.
  [[nodiscard]] int major_version() const { return version_.at(0) - '0'; }
  [[nodiscard]] bool allows_hyphens() const { return major_version() >= 4; }
  [[nodiscard]] bool has(std::string_view table) const { return tables_.contains(table); }
  [[nodiscard]] bool has(std::string_view table, std::string_view column) const;
  /// Whether an index starts with this column.
  [[nodiscard]] bool is_indexed(std::string_view table, std::string_view column) const;
  /// Empty if the column holds any text.
  [[nodiscard]] std::string_view encoding(std::string_view table, std::string_view column) const;
  /// The metastore's own limits, lowered where a column is narrower. A wider one gains nothing:
  /// the metastore would refuse to alter what we wrote.
  [[nodiscard]] Limits limits() const;
  /// Empty if there is no such table.
  [[nodiscard]] std::vector<std::string> columns_of(std::string_view table) const;

 private:
  struct Field {
    std::size_t width = 0;  // 0 if there is no limit.
    bool is_indexed = false;
    std::string encoding;
  };

  [[nodiscard]] const Field* find(std::string_view table, std::string_view column) const;

  std::string version_;
  std::map<std::string, std::map<std::string, Field, std::less<>>, std::less<>> tables_;
};

}  // namespace metasync::catalog::sql
