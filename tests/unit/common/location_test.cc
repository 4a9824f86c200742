#include "metasync/location.h"

#include <filesystem>

#include <gtest/gtest.h>

namespace metasync {
namespace {

TEST(Location, TidiesItsText) {
  EXPECT_EQ(Location("/lake//meters/").text(), "/lake/meters");
  EXPECT_EQ(Location("/lake/./a/../meters").qualified(), "file:/lake/meters");
  EXPECT_EQ(Location("file:///lake/a%20b").text(), "file:/lake/a%20b");
  EXPECT_EQ(Location("GS://pond//meters//").text(), "gs://pond/meters");
  EXPECT_EQ(Location("s3a://pond").text(), "s3a://pond/");
  EXPECT_EQ(Location("at 07:30").path(), (std::filesystem::current_path() / "at 07:30").native());
}

TEST(Location, KnowsOnePlaceByAnySpelling) {
  struct Case {
    const char* a;
    const char* b;
    bool same;
  };
  for (const Case& c : {
           Case{"/lake/m", "file:/lake/m/", true},
           Case{"hdfs:/lake/m", "hdfs://nn:8020/lake/m", true},
           Case{"hdfs://NN/lake/m", "hdfs://nn:8020/lake/m", true},
           Case{"s3a://pond/m", "s3://pond//m", true},
           Case{"abfss://c@a/m", "abfs://c@a/m", true},
           Case{"hdfs://nn:9000/lake/m", "hdfs://nn:8020/lake/m", false},
           Case{"s3://pond/m", "s3://lake/m", false},
           Case{"/lake/m", "hdfs:/lake/m", false},
           Case{"/lake/m", "/lake/M", false},
       }) {
    EXPECT_EQ(Location(c.a).same_as(Location(c.b)), c.same) << c.a << " and " << c.b;
  }
}

TEST(Location, GivesThePathToWhatIsBelowIt) {
  const Location table("s3a://pond/m");
  EXPECT_EQ(table.path_to(Location("s3://pond/m/a=1/b=2/")), "a=1/b=2");
  EXPECT_EQ(table.path_to(Location("s3://pond/m")), std::nullopt);
  EXPECT_EQ(table.path_to(Location("s3://pond/meters/a=1")), std::nullopt);
  EXPECT_EQ(table.path_to(Location("s3://other/m/a=1")), std::nullopt);
  EXPECT_EQ(Location("s3://pond").path_to(Location("s3://pond/a=1")), "a=1");
}

}  // namespace
}  // namespace metasync
