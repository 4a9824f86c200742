// A run that is told which partitions someone else has changed.

#include "unit/engine/fixture.h"

namespace metasync::engine {
namespace {

using testing::ElementsAre;

class EditedPartitionsTest : public EngineTest {
 protected:
  /// Returns why it compared everything, or "".
  std::string mend(EditedPartitions edited) {
    settings.edited = std::make_shared<EditedPartitions>(std::move(edited));
    const Outcome outcome = sync();
    settings.edited.reset();
    EXPECT_EQ(outcome.error, "");
    EXPECT_FALSE(verify().drift);
    return outcome.plan.full_because;
  }

  void drop_by_hand(const std::string& value) {
    catalog.drop_partitions(entry().name, std::array{catalog::Partition{{value}}});
  }
};

TEST_F(EditedPartitionsTest, AreMendedWithNoFullComparison) {
  create().commit({"city=a%2Fb", "city=lima", "city=oslo"});
  settle();
  const Lines right = partitions();
  catalog.drop_partitions(entry().name, std::array{catalog.get_all_partitions(entry().name).at(0)});
  catalog.update_partitions_to_table(entry().name,
                                     std::array{catalog::Partition{{"lima"}, "/elsewhere"}});
  catalog.add_partitions_to_table(entry().name,
                                  std::array{catalog::Partition{{"twin"}, "city=oslo"},
                                             catalog::Partition{{"zug"}, "/elsewhere"}});
  const std::string first = right.front().substr(0, right.front().find(" at "));
  EXPECT_EQ(mend({.added = {{"twin"}, {"zug"}}, .altered_or_dropped = {{first}, {"lima"}}}), "");
  EXPECT_EQ(partitions(), right);
}

TEST_F(EditedPartitionsTest, ThatAreRightCauseNoWrite) {
  create().commit({"city=lima"});
  settle();
  settings.edited = std::make_shared<EditedPartitions>(EditedPartitions{.added = {{"lima"}}});
  EXPECT_EQ(sync().status, Status::unchanged);
  EXPECT_EQ(watched.writes(), 0U);
}

TEST_F(EditedPartitionsTest, InAnUnusualFolderAreFoundByAFullComparison) {
  settings.mapping.partitions.pattern = "in_(.*)";
  create().commit({"in_lima", "in_oslo"});
  settle();
  drop_by_hand("lima");
  EXPECT_NE(mend({.altered_or_dropped = {{"lima"}}}), "");
  EXPECT_THAT(partitions(), ElementsAre("lima at in_lima", "oslo at in_oslo"));
}

}  // namespace
}  // namespace metasync::engine
