#include "integration/conformance/conformance.h"
#include "metasync/errors.h"

namespace metasync::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

TEST_P(Conformance, KeepsADatabasesParameters) {
  const std::string& database = name_.database;
  EXPECT_THAT(catalog_->get_database_parameters(database), IsEmpty());
  EXPECT_THAT(catalog_->get_database_parameters(database + "_absent"), IsEmpty());
  if (!can("database parameters")) {
    EXPECT_THROW(catalog_->set_database_parameter(database, "a", "1"), CatalogRefusal);
    return;
  }
  const std::string odd =
      "o'k \"a\", b=\\n; ${x}\n" + std::string(can("Chinese in a parameter") ? "北京" : "é");
  catalog_->set_database_parameter(database, "a", "1");
  catalog_->set_database_parameter(database, "b", "2");
  catalog_->set_database_parameter(database, "a", odd);
  EXPECT_THAT(catalog_->get_database_parameters(database),
              ElementsAre(Pair("a", odd), Pair("b", "2")));
  catalog_->set_database_parameter(database, "a", "");
  catalog_->set_database_parameter(database, "never set", "");
  EXPECT_THAT(catalog_->get_database_parameters(database), ElementsAre(Pair("b", "2")));
  catalog_->set_database_parameter(database, "b", "");
  EXPECT_THAT(catalog_->get_database_parameters(database), IsEmpty());

  EXPECT_THROW(catalog_->set_database_parameter(database + "_absent", "a", "1"), CatalogConflict);
  EXPECT_THROW(catalog_->set_database_parameter(database, std::string(181, 'k'), "1"),
               CatalogRefusal);
}

}  // namespace
}  // namespace metasync::test
