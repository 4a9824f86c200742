// The back ends that need a real server.

#include "integration/conformance/conformance.h"
#include "integration/conformance/servers.h"

namespace metasync::test {
namespace {

BackEnd through_hive(BackEnd back_end) {
  if (test_setting("HIVE_VERSION").value_or("2.3") == "2.3") {
    back_end.cannot.insert("lift type checks");
  }
  return back_end;
}

BackEnd hiveql() {
  // Only an administrator may see grants there, and test_grants.py has one.
  BackEnd back_end = through_hive(
      {"hiveql", open_hiveql, {"owners", "managed tables", "equals in a column name", "grants"}});
  if (test_setting("HIVE_VERSION") != "4") {
    back_end.cannot.insert("unset SerDe");
  }
  if (test_setting("HIVE_VERSION") == "2.3") {
    back_end.cannot.insert("drop by a boolean");
  }
  return back_end;
}

/// Hive's own schema for MySQL keeps Latin-1, and ignores trailing spaces.
BackEnd mysql() {
  BackEnd back_end{"mysql", open_mysql, {"trailing spaces"}};
  for (const char* place : {"comment", "parameter", "column name", "partition value", "location"}) {
    back_end.cannot.insert(std::format("Chinese in a {}", place));
    back_end.cannot.insert(std::format("emoji in a {}", place));
  }
  return back_end;
}

std::vector<BackEnd> back_ends() {
  if (test_setting("MYSQL_URL")) {
    return {mysql()};
  }
  return {through_hive({"thrift", open_thrift}), {"postgres", open_postgres}, hiveql()};
}

INSTANTIATE_TEST_SUITE_P(Server, Conformance, testing::ValuesIn(back_ends()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace metasync::test
