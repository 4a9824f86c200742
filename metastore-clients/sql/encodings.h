#pragma once

#include <span>
#include <string_view>

#include "metasync/catalog/model.h"
#include "sql/session.h"

/// Each throws a CatalogRefusal that names the first text that its column's encoding lacks.
namespace metasync::catalog::sql {

void check_encodings(Session& session, const Table& table);
void check_encodings(Session& session, const Table& table, std::span<const Partition> partitions);
/// For rows of `table`, such as TABLE_PARAMS. `place` starts the message.
void check_encodings(Session& session, std::string_view place, std::string_view table,
                     const Properties& parameters);

}  // namespace metasync::catalog::sql
