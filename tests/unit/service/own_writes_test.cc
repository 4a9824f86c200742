#include "service/own_writes.h"

#include <gtest/gtest.h>

namespace metasync::service {
namespace {

using Kind = OwnWrites::Kind;

class OwnWritesTest : public testing::Test {
 protected:
  void add_oslo(bool has_failed = false) {
    writes.set_wanted(true);
    const std::array batch{catalog::Partition{{"oslo"}}};
    writes.begin(name, Kind::add_partitions, batch);
    if (has_failed) {
      writes.withdraw(name, Kind::add_partitions, batch);
    }
    writes.end(name);
  }
  bool is_foreign(Kind kind) {
    catalog::Notification event{.kind = kind, .name = name, .partitions = {{"oslo"}}};
    return writes.subtract(event);
  }

  catalog::TableName name{"default", "trips"};
  OwnWrites writes;
};

TEST_F(OwnWritesTest, EachExplainsOneEventOfItsKind) {
  add_oslo();
  EXPECT_TRUE(is_foreign(Kind::drop_partitions));
  EXPECT_FALSE(is_foreign(Kind::add_partitions));
  EXPECT_TRUE(is_foreign(Kind::add_partitions));
}

TEST_F(OwnWritesTest, OneThatFailedOrLeftNoEventExplainsNone) {
  add_oslo(/*has_failed=*/true);
  EXPECT_TRUE(is_foreign(Kind::add_partitions));
  add_oslo();
  writes.forget_before(Clock::time_point::max());
  EXPECT_TRUE(is_foreign(Kind::add_partitions));
}

TEST_F(OwnWritesTest, AFailureLeavesTheEarlierOnes) {
  add_oslo();
  add_oslo(/*has_failed=*/true);
  EXPECT_FALSE(is_foreign(Kind::add_partitions));
  EXPECT_TRUE(is_foreign(Kind::add_partitions));
}

TEST_F(OwnWritesTest, AreKeptUntilTheirTransactionEnds) {
  writes.begin(name);
  add_oslo();
  writes.forget_before(Clock::time_point::max());
  writes.end(name);
  EXPECT_FALSE(is_foreign(Kind::add_partitions));
}

}  // namespace
}  // namespace metasync::service
