#pragma once

#include <span>
#include <string>
#include <vector>

#include "sql/entry.h"
#include "sql/session.h"

/// Each does what MetaSyncOperations says of its own, with the rules that a metastore with default
/// settings applies. They are defined in tables.cc, databases.cc and grants.cc.
namespace metasync::catalog::sql {

[[nodiscard]] TypeCheck type_check(Session& session, const Table& table);

void create_table(Session& session, const Table& table);
void alter_table(Session& session, const Entry& entry, const Table& before, const Table& after,
                 const AlterOptions& options);
void drop_table(Session& session, const Entry& entry);

[[nodiscard]] std::vector<std::string> list_databases(Session& session);
[[nodiscard]] std::vector<std::string> list_tables(Session& session, const std::string& database);
[[nodiscard]] std::vector<TableLocation> list_locations(Session& session,
                                                        const std::string& database);

/// False if it exists.
[[nodiscard]] bool create_database(Session& session, const std::string& name);

[[nodiscard]] Properties get_database_parameters(Session& session, const std::string& database);
void set_database_parameter(Session& session, const std::string& database, const std::string& key,
                            const std::string& value);

[[nodiscard]] std::vector<Grant> get_grants(Session& session, const Entry& entry);
void add_grants(Session& session, const Entry& entry, std::span<const Grant> grants);

}  // namespace metasync::catalog::sql
