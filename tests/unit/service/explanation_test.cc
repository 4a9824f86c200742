#include "report/explanation.h"

#include <gtest/gtest.h>

namespace metasync::report {
namespace {

TEST(Explanation, PutsTheCauseBeforeAnyLongPath) {
  const Explanation file =
      explain(R"("/lake/t/.hoodie/1.commit" is cut short. Restore it.)", "/lake/t/");
  EXPECT_EQ(file.cause, R"(".hoodie/1.commit" is cut short.)");
  EXPECT_EQ(file.remedy, "Restore it.");
  EXPECT_EQ(explain(R"("/lake/t" does not exist.)", "/lake/t").cause,
            "The table's folder does not exist.");
  EXPECT_EQ(explain(R"("/lake/t2/a" is another.)", "/lake/t").cause, R"("/lake/t2/a" is another.)");
}

TEST(Explanation, ASentenceDoesNotEndInsideUsersText) {
  const Explanation why = explain(R"(The value "St. \". Louis" is bad. Mend it. Or not.)", "/t");
  EXPECT_EQ(why.cause, R"(The value "St. \". Louis" is bad.)");
  EXPECT_EQ(why.remedy, "Mend it. Or not.");
  EXPECT_EQ(explain("", "/t").cause, "");
}

}  // namespace
}  // namespace metasync::report
