#pragma once

#include <string>

#include "metasync/catalog/operations.h"

/// What a metastore does to an entry before it stores it. With no metastore in between, we must.
/// A refusal is a CatalogRefusal.
namespace metasync::catalog::sql {

/// Refuses a name of a database or table that Hive can't use.
void check_name(std::string_view kind, const std::string& name, bool allows_hyphens);

/// With names in lower case, the type that its EXTERNAL parameter gives it, and a time stamp.
[[nodiscard]] Table as_stored(Table table);

/// Refuses a new name or column type that Hive can't use.
void check_new_parts(const Table& stored, const Table& wanted, bool allows_hyphens);

/// Their types and comments may change.
void check_same_keys(const Table& stored, const Table& wanted);

/// Refuses a column whose type doesn't fit that of the column now in its position.
void check_positions(const Table& stored, const Table& wanted, TypeCheck check);

}  // namespace metasync::catalog::sql
