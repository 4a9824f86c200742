#pragma once

#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/operations.h"

/// The rules of a metastore that several back ends follow: for a database's parameters, for grants,
/// and for the check of column types.
namespace metasync::catalog {

/// Throws CatalogRefusal for text that a metastore can't store.
void check_database_parameter(std::string_view database, std::string_view key,
                              std::string_view value);

/// HiveQL can only empty a parameter, so to every back end an empty one is none.
[[nodiscard]] Properties without_empty(Properties parameters);

/// Sets the parameter, or removes it if `value` is empty. False if that changes nothing.
bool put_parameter(Properties& parameters, const std::string& key, const std::string& value);

/// A database is altered whole and with no condition, so of two changes at once, one is lost.
/// This keeps the threads of one process apart.
[[nodiscard]] std::unique_lock<std::mutex> lock_database(std::string_view database);

[[noreturn]] void throw_database_gone(std::string_view database);

/// While this is on, as it is by default, Hive 4 takes a hyphen in a name.
inline constexpr std::string_view kSpecialCharactersKey =
    "hive.support.special.characters.tablename";

/// From Hive 3 on, a grant names its authorizer. This is that of Hive's own GRANT.
inline constexpr std::string_view kSqlAuthorizer = "SQL";

/// False for the copies of Ranger's policies and the like that Hive keeps, and makes again itself.
[[nodiscard]] inline bool is_own_grant(std::string_view authorizer) {
  return authorizer.empty() || authorizer == kSqlAuthorizer;
}

/// Those of `wanted` that are not `held`, each once. Hive refuses a privilege that its principal
/// has, whoever granted it.
[[nodiscard]] std::vector<Grant> missing_grants(std::span<const Grant> held,
                                                std::span<const Grant> wanted);

// A metastore compares column types by position, which protects the formats that are read so.
// For the others we lift that check, where we can.

/// Whether readers find the columns in this table's files by their names, as in Parquet and Delta.
[[nodiscard]] bool is_read_by_name(const Table& table);

/// What is left for this table of a server's check. Hive 3 and 4 let a client lift theirs.
[[nodiscard]] TypeCheck after_lifting(TypeCheck of_server, const Table& table);

/// Whether Hive 3 or 4 might refuse this change unless its check is lifted.
[[nodiscard]] bool fails_check(const Table& before, const Table& after);

}  // namespace metasync::catalog
