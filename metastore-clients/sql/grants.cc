#include <format>

#include "core/metastore.h"
#include "metasync/errors.h"
#include "metasync/system.h"
#include "sql/primitives.h"
#include "sql/rows.h"
#include "sql/rules.h"

namespace metasync::catalog::sql {
namespace {

/// Where grants of one kind are kept.
struct GrantTable {
  Sequence ids;
  std::string_view privilege;  // The column that names it.
};

constexpr GrantTable kOnTables{{"MTablePrivilege", "TBL_PRIVS", "TBL_GRANT_ID"}, "TBL_PRIV"};
constexpr GrantTable kOnColumns{{"MTableColumnPrivilege", "TBL_COL_PRIVS", "TBL_COLUMN_GRANT_ID"},
                                "TBL_COL_PRIV"};

Value or_null(const std::string& text) { return text.empty() ? Value(std::nullopt) : Value(text); }

}  // namespace

std::vector<Grant> get_grants(Session& session, const Entry& entry) {
  std::vector<Grant> grants;
  for (const GrantTable& kind : {kOnTables, kOnColumns}) {
    const std::string_view table = kind.ids.table;
    if (!session.schema().has(table)) {
      continue;
    }
    const auto if_there = [&](std::string_view column) {
      return session.schema().has(table, column) ? std::format("{:?}", column) : "NULL";
    };
    const std::string sql = std::format(
        R"(SELECT "PRINCIPAL_NAME", "PRINCIPAL_TYPE", {:?}, {}, "GRANTOR", "GRANTOR_TYPE",
                  "GRANT_OPTION", {} FROM {:?} WHERE "TBL_ID" = $1)",
        kind.privilege, if_there("COLUMN_NAME"), if_there("AUTHORIZER"), table);
    session.db().query(sql, {entry.id}, [&](const Row& row) {
      if (is_own_grant(row.text(7))) {
        grants.push_back({row.text(0), row.text(1), row.text(2), row.text(3), row.text(4),
                          row.text(5), row.boolean(6)});
      }
    });
  }
  return grants;
}

void add_grants(Session& session, const Entry& entry, std::span<const Grant> grants) {
  for (const Grant& grant : missing_grants(get_grants(session, entry), grants)) {
    const GrantTable& kind = grant.column.empty() ? kOnTables : kOnColumns;
    if (!session.schema().has(kind.ids.table)) {
      throw CatalogRefusal(
          std::format("The metastore's database has no table {:?} for grants.", kind.ids.table));
    }
    insert_row(session, kind.ids.table,
               {{kind.ids.column, session.take_ids(kind.ids)},
                {"TBL_ID", entry.id},
                {"COLUMN_NAME", grant.column},
                {"PRINCIPAL_NAME", grant.principal},
                {"PRINCIPAL_TYPE", grant.principal_type},
                {kind.privilege, grant.privilege},
                {"GRANTOR", or_null(grant.grantor)},
                {"GRANTOR_TYPE", or_null(grant.grantor_type)},
                {"GRANT_OPTION", Id{grant.grant_option ? 1 : 0}},
                {"CREATE_TIME", seconds_now()},
                {"AUTHORIZER", kSqlAuthorizer}});
  }
}

}  // namespace metasync::catalog::sql
