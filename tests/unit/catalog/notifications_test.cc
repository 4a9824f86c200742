#include "core/notifications.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace metasync::catalog {
namespace {

using Kind = Notification::Kind;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

std::vector<Notification> told_by(const std::string& type, const std::string& members,
                                  std::string_view format = kPlainMessages,
                                  const std::string& catalog = "") {
  std::vector<Notification> told;
  append_notifications({7,
                        type,
                        catalog,
                        {"D", "t"},
                        std::string(format),
                        encode_message(format, R"({"db": "d", )" + members + "}")},
                       "hive", told);
  return told;
}

TEST(Notifications, GiveValuesInTheOrderOfTheKeys) {
  for (const std::string_view format : {kPlainMessages, kGzipMessages}) {
    EXPECT_THAT(
        told_by("DROP_PARTITION", R"("table": "t", "partitions": [{"z": "1", "a": ""}])", format),
        ElementsAre(FieldsAre(7, Kind::drop_partitions, TableName{"d", "t"},
                              ElementsAre(ElementsAre("1", kDefaultPartition)))));
  }
}

TEST(Notifications, TellOfBothNamesOfWhatIsRenamed) {
  EXPECT_THAT(told_by("ALTER_TABLE", R"("table": "old")"),
              ElementsAre(FieldsAre(7, Kind::table, TableName{"d", "old"}, IsEmpty()),
                          FieldsAre(7, Kind::table, TableName{"d", "t"}, IsEmpty())));
  EXPECT_THAT(told_by("ALTER_PARTITION", R"("table": "t", "keyValues": {"k": "a"},
                "partitionObjAfterJson": "{\"1\": {\"lst\": [\"str\", 1, \"b\"]}}")")
                  .at(0)
                  .partitions,
              ElementsAre(ElementsAre("a"), ElementsAre("b")));
}

TEST(Notifications, StillNameTheEntryIfTheMessageMakesNoSense) {
  EXPECT_THAT(told_by("ADD_PARTITION", "?"),
              ElementsAre(FieldsAre(7, Kind::add_partitions, TableName{"d", "t"}, IsEmpty())));
}

TEST(Notifications, OfAnotherCatalogSayNothing) {
  EXPECT_EQ(told_by("DROP_TABLE", R"("table": "t")", kPlainMessages, "spark").at(0).kind,
            Kind::other);
}

}  // namespace
}  // namespace metasync::catalog
