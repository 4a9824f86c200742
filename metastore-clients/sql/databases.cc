#include <format>

#include "core/metastore.h"
#include "metasync/catalog/checks.h"
#include "metasync/catalog/entry.h"
#include "metasync/errors.h"
#include "metasync/location.h"
#include "metasync/system.h"
#include "metasync/text.h"
#include "sql/encodings.h"
#include "sql/entry.h"
#include "sql/primitives.h"
#include "sql/rows.h"
#include "sql/rules.h"

namespace metasync::catalog::sql {
namespace {

constexpr Sequence kDatabases{"MDatabase", "DBS", "DB_ID"};

/// A metastore takes this from its own settings. It made the default database there, too.
std::string warehouse(Session& session) {
  std::string location;
  if (session.catalog() != "hive") {
    session.db().query(R"(SELECT "LOCATION_URI" FROM "CTLGS" WHERE "NAME" = $1)",
                       {session.catalog()}, [&](const Row& row) { location = row.text(0); });
  } else if (const auto database = find_database(session, "default")) {
    location = database->location;
  }
  if (location.empty()) {
    throw CatalogRefusal(
        "The metastore has no database \"default\", so its warehouse folder is unknown. Start the "
        "metastore once, and run again.");
  }
  return location;
}

Properties parameters_of(Session& session, Id database) {
  Properties parameters;
  session.db().query(
      R"(SELECT "PARAM_KEY", "PARAM_VALUE" FROM "DATABASE_PARAMS" WHERE "DB_ID" = $1)", {database},
      [&](const Row& row) { parameters[row.text(0)] = row.text(1); });
  return parameters;
}

}  // namespace

std::vector<std::string> list_databases(Session& session) {
  return session.db().texts(
      std::format(R"(SELECT "NAME" FROM "DBS" WHERE {} = $1)",
                  session.schema().has("DBS", "CTLG_NAME") ? R"("CTLG_NAME")" : "'hive'"),
      {session.catalog()});
}

std::vector<std::string> list_tables(Session& session, const std::string& database) {
  const std::optional<Database> found = find_database(session, database);
  return found ? session.db().texts(R"(SELECT "TBL_NAME" FROM "TBLS" WHERE "DB_ID" = $1)",
                                    {found->id})
               : std::vector<std::string>();
}

std::vector<TableLocation> list_locations(Session& session, const std::string& database) {
  std::vector<TableLocation> locations;
  if (const std::optional<Database> found = find_database(session, database)) {
    session.db().query(std::format(R"(SELECT p."TBL_NAME", s."LOCATION",
                         (SELECT "PARAM_VALUE" FROM "SERDE_PARAMS"
                          WHERE "SERDE_ID" = s."SERDE_ID" AND "PARAM_KEY" = $2)
                       FROM "TBLS" p {} WHERE p."DB_ID" = $1)",
                                   session.dialect().fragments().join_storage),
                       {found->id, kPathKey}, [&](const Row& row) {
                         if (std::string folder = folder_of(row.text(1), row.text(2));
                             !folder.empty()) {
                           locations.push_back({{database, row.text(0)}, std::move(folder)});
                         }
                       });
  }
  return locations;
}

bool create_database(Session& session, const std::string& name) {
  check_database(name, session.schema().limits());
  check_name("database", name, session.schema().allows_hyphens());
  if (find_database(session, name)) {
    return false;
  }
  insert_row(session, "DBS",
             {{"DB_LOCATION_URI", join_path(warehouse(session), text::lower(name) + ".db")},
              {"DB_ID", session.take_ids(kDatabases)},
              {"NAME", text::lower(name)},
              {"DESC", "automatically created by hoodie"},
              {"OWNER_NAME", acting_user(session.endpoint())},
              {"OWNER_TYPE", "USER"},
              {"CTLG_NAME", session.catalog()},
              {"CREATE_TIME", seconds_now()},
              {"TYPE", "NATIVE"}});
  return true;
}

Properties get_database_parameters(Session& session, const std::string& database) {
  const std::optional<Database> found = find_database(session, database);
  return found ? without_empty(parameters_of(session, found->id)) : Properties();
}

void set_database_parameter(Session& session, const std::string& database, const std::string& key,
                            const std::string& value) {
  check_database_parameter(database, key, value);
  const std::optional<Database> found = find_database(session, database);
  if (!found) {
    throw_database_gone(database);
  }
  check_encodings(session, database, "DATABASE_PARAMS", {{key, value}});
  const Properties before = parameters_of(session, found->id);
  Properties after = before;
  put_parameter(after, key, value);
  change_parameters(session, "DATABASE_PARAMS", "DB_ID", found->id, before, after);
}

}  // namespace metasync::catalog::sql
