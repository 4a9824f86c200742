#pragma once

#include <span>
#include <string>
#include <string_view>

#include "metasync/catalog/operations.h"

/// What a back end checks before it writes. A metastore answers these faults with an opaque
/// database error, or silently stores something else. Each throws CatalogRefusal, naming the fault.
/// Text must fit `limits`, be UTF-8 and hold no NUL.
namespace metasync::catalog {

/// Why a new "database" or "table" can't have this name, or "".
[[nodiscard]] std::string name_refusal(std::string_view kind, std::string_view name,
                                       std::size_t limit, bool allows_hyphens);

void check_database(std::string_view database, const Limits& limits);

/// Also refuses two columns of one name.
void check_table(const Table& table, const Limits& limits);

/// As `check_table`, passing over what `before` already holds. Also refuses a new name for a table
/// whose files the metastore would then move.
void check_alteration(const Table& before, const Table& after, const Limits& limits);

/// Also refuses values that don't match the keys in number, and a partition that is there twice.
void check_partitions(const Table& table, std::span<const Partition> partitions,
                      const Limits& limits);

/// For AlterOptions::unless_changed. Throws CatalogConflict if the two differ in this parameter.
void check_unchanged(const Table& before, const Table& now, std::string_view key);

/// Whether Hive's DROP of this table, or of a partition, would delete its files.
[[nodiscard]] bool drop_would_delete_data(const Table& table);

}  // namespace metasync::catalog
