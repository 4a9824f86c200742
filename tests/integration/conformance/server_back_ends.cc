// The back ends that need a real server.

#include "integration/conformance/conformance.h"
#include "integration/conformance/servers.h"

namespace metasync::test {
namespace {

BackEnd hiveql() {
  BackEnd back_end{"hiveql", open_hiveql, {"owners", "managed tables", "equals in a column name"}};
  if (test_setting("HIVE_VERSION") != "4") {
    back_end.cannot.insert("unset SerDe");
  }
  return back_end;
}

INSTANTIATE_TEST_SUITE_P(Server, Conformance,
                         testing::Values(BackEnd{"thrift", open_thrift},
                                         BackEnd{"postgres", open_postgres}, hiveql()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace metasync::test
