#include "metasync/runner/catalog_search.h"

#include <format>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "metasync/catalog/forwarding.h"
#include "metasync/engine/names.h"
#include "metasync/errors.h"
#include "support/catalog/memory_catalog.h"

namespace metasync::runner {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class CatalogSearchTest : public testing::Test {
 protected:
  class Connection final : public catalog::Forwarding {
   public:
    explicit Connection(CatalogSearchTest& test) : Forwarding(test.stored), test_(&test) {}

   protected:
    void around(const Primitive& primitive, const std::function<void()>& make) override {
      test_->reads += primitive.name == "get_table" ? 1 : 0;
      test_->before_call(primitive.name);
      make();
    }

   private:
    CatalogSearchTest* test_;
  };

  void add(const std::string& name, const std::string& location) {
    stored.create_table(
        {.name = {"default", name},
         .location = location,
         .columns = {{"id", "int"}},
         .parameters = {{"EXTERNAL", "TRUE"}, {"spark.sql.sources.provider", "hudi"}}});
  }

  CatalogSearch::Result search() {
    reads = 0;
    return searcher.search(job,
                           [&](const Location& folder) { return folder.path() != unreadable; });
  }

  bool finds(const std::string& path) {
    return std::ranges::contains(search().tables, path,
                                 [](const auto& one) { return one.location.path(); });
  }

  test::MemoryCatalog stored;
  int reads = 0;
  std::string unreadable;
  std::function<void(std::string_view)> before_call = [](std::string_view) {};
  config::Job job{.endpoint = std::make_shared<catalog::Endpoint>(
                      catalog::Endpoint{.metastore_uris = {"thrift://127.0.0.1:1"}})};
  ConnectionPool pool{1, [this](const auto&) { return std::make_unique<Connection>(*this); }};
  CatalogSearch searcher{pool, 1};
};

TEST_F(CatalogSearchTest, SpellingsOfOneFolderAreOneTableAndAReplacementIsNone) {
  add("a", "s3://bucket/t");
  add("b", "s3a://bucket/t/");
  add("c", "s3://other/t");
  add(engine::staging_name({"default", "a"}).table, "s3://bucket/t");
  const CatalogSearch::Result found = search();
  ASSERT_THAT(found.tables, SizeIs(2));
  EXPECT_THAT(found.tables[0].entries,
              ElementsAre(catalog::TableName{"default", "a"}, catalog::TableName{"default", "b"}));
}

TEST_F(CatalogSearchTest, LaterSearchesReadAShareAndStillSeeEveryChange) {
  for (int number = 100; number < 600; ++number) {
    add(std::format("t{}", number), std::format("file:/lake/t{}", number));
  }
  EXPECT_THAT(search().tables, SizeIs(500));
  stored.entry({"default", "t598"}).table.location = "file:/lake/moved";
  stored.entry({"default", "t599"}).table.location = "file:/lake/copied";
  unreadable = "/lake/t598";
  EXPECT_TRUE(finds("/lake/moved"));
  EXPECT_EQ(reads, 201);
  EXPECT_FALSE(finds("/lake/copied"));
  EXPECT_TRUE(finds("/lake/copied"));
}

TEST_F(CatalogSearchTest, AFailureLosesNoTable) {
  add("trips", "file:/lake/trips");
  EXPECT_THAT(search().errors, IsEmpty());
  for (const std::string_view failing : {"list_databases", "list_tables", "get_table"}) {
    before_call = [&](std::string_view call) {
      if (call == failing) {
        throw CatalogError("Denied.");
      }
    };
    const CatalogSearch::Result found = search();
    EXPECT_THAT(found.tables, SizeIs(1)) << failing;
    EXPECT_THAT(failing == "get_table" ? found.warnings : found.errors,
                ElementsAre(HasSubstr("Denied.")));
  }
}

}  // namespace
}  // namespace metasync::runner
