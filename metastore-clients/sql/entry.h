#pragma once

#include <optional>
#include <string>

#include "metasync/catalog/model.h"
#include "sql/session.h"

/// Finding and reading databases and tables. Like all that takes a Session, these are called
/// inside its `read` or `write`.
namespace metasync::catalog::sql {

/// The rows that say where and how a table or partition is stored. 0 stands for none.
struct StorageIds {
  Id descriptor = 0;
  Id serde = 0;
  Id columns = 0;
};

/// A table as it is stored.
struct Entry {
  Id id = 0;
  StorageIds storage;
  Table table;
};

struct NewPartition {
  std::string name;
  PartitionValues values;
  std::string location;
};

struct Database {
  Id id = 0;
  std::string location;
};

[[nodiscard]] std::optional<Database> find_database(Session& session, const std::string& name);

[[nodiscard]] std::optional<Entry> find_entry(Session& session, const TableName& name);
/// As `find_entry`, and keeps the metastore from altering or dropping the table until we commit. It
/// can still add and drop partitions. Throws CatalogRefusal for a table that only Hive can change.
[[nodiscard]] std::optional<Entry> lock_entry(Session& session, const TableName& name);

}  // namespace metasync::catalog::sql
