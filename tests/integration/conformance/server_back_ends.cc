// The back ends that need a real server.

#include "integration/conformance/conformance.h"
#include "integration/conformance/servers.h"

namespace metasync::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Server, Conformance,
                         testing::Values(BackEnd{"thrift", open_thrift},
                                         BackEnd{"postgres", open_postgres}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace metasync::test
