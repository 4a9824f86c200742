#include "service/service.h"

#include <atomic>
#include <thread>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "metasync/errors.h"
#include "support/catalog/memory_catalog.h"
#include "support/lake/memory_lake.h"
#include "support/lake/table_writer.h"

namespace metasync::service {
namespace {

using namespace std::chrono_literals;

/// The table /lake/trips and a catalog, both in memory. Nothing is polled, and there is one worker.
class ServiceTest : public testing::Test {
 protected:
  class Connection final : public catalog::Forwarding {
   public:
    explicit Connection(ServiceTest& test) : Forwarding(test.stored), test_(&test) {}

   protected:
    void around(const Primitive& /*primitive*/, const std::function<void()>& make) override {
      ++test_->calls;
      if (test_->is_down) {
        throw CatalogUnavailable("down");
      }
      make();
    }

   private:
    ServiceTest* test_;
  };

  void start() {
    config::Config config{.process = {.parallel = 1}};
    config.jobs.push_back({.table = {.base_path = "/lake/trips"},
                           .endpoint = std::make_shared<catalog::Endpoint>(
                               catalog::Endpoint{.metastore_uris = {"thrift://127.0.0.1:1"}}),
                           .schedule = {.interval = 1h, .ddl_grace = 0s, .watch = false}});
    service.emplace(
        config, engine::Environment{.open_storage = [this](const auto&) { return lake.storage(); }},
        [this](const auto&) { return std::make_unique<Connection>(*this); });
    ASSERT_TRUE(eventually([&] { return !status().runs.empty(); }));
  }

  static bool eventually(const std::function<bool()>& holds) {
    for (int tries = 0; tries < 12'000 && !holds(); ++tries) {
      std::this_thread::sleep_for(5ms);
    }
    return holds();
  }

  /// The event's ack, which expires once it is dealt with.
  std::weak_ptr<void> on_commit_event() {
    const Ack ack = std::make_shared<int>();
    const std::string event = R"({"basePath": "file:///lake/trips/"})";
    EXPECT_EQ(service->on_commit_event(location_in_event(event), Trigger::kafka, ack).error, "");
    return ack;
  }
  void settle() {
    const std::weak_ptr<void> ack = on_commit_event();
    ASSERT_TRUE(eventually([&] { return ack.expired(); }));
  }
  TableStatus status() {
    TableStatus only;
    service->for_each_table([&](const TableStatus& table) { only = table; });
    return only;
  }

  writer::MemoryLake lake;
  test::MemoryCatalog stored;
  std::atomic<int> calls = 0;
  std::atomic<bool> is_down = false;
  std::optional<Service> service;
};

TEST_F(ServiceTest, AnIdleTableCostsOneListingOneReadAndNoCall) {
  writer::TableWriter table(lake, {.partition_fields = {"city"}});
  table.commit({"city=lima"});
  start();
  settle();
  std::ignore = table.begin({"city=oslo"});
  calls = 0;
  lake.reset_counts();
  settle();
  EXPECT_EQ(calls, 0);
  EXPECT_EQ(lake.listings(), 1U);
  EXPECT_EQ(lake.reads(), 1U);
}

TEST_F(ServiceTest, FollowsALateFinisherAndAnUpgrade) {
  writer::TableWriter table(lake, {.version = 6, .partition_fields = {"city"}});
  const std::string slow = table.begin({"city=lima"});
  table.commit({"city=oslo"});
  start();
  table.finish(slow);
  settle();
  EXPECT_EQ(status().runs.at(0).counts.partitions_added, 1U);

  table.upgrade(9);
  settle();
  const std::string last = table.commit({"city=rome"});
  settle();
  EXPECT_EQ(status().last_synced, last);
  EXPECT_EQ(stored.entry({"default", "trips"}).partitions.size(), 3U);
}

TEST_F(ServiceTest, AnEventIsOpenUntilTheCatalogIsBack) {
  writer::TableWriter table(lake, {.partition_fields = {"city"}});
  table.commit({"city=lima"});
  start();
  is_down = true;
  const std::string last = table.commit({"city=oslo"});
  const std::weak_ptr<void> first = on_commit_event();
  ASSERT_TRUE(eventually([&] { return status().error() == "down"; }));
  const std::weak_ptr<void> second = on_commit_event();
  const int before = calls;
  ASSERT_TRUE(eventually([&] { return calls > before; }));  // The probe.
  EXPECT_FALSE(first.expired() || second.expired());
  EXPECT_GT(status().lag_seconds(), 0);
  EXPECT_EQ(service->unreadiness(), "a catalog does not answer");

  is_down = false;
  ASSERT_TRUE(eventually([&] { return first.expired() && second.expired(); }));
  EXPECT_EQ(status().last_synced, last);
  EXPECT_EQ(status().lag_seconds(), 0);
  EXPECT_EQ(status().runs.size(), 3U);  // Waiting is no run.
}

TEST_F(ServiceTest, AFailedListingIsTriedAgainUnasked) {
  writer::TableWriter table(lake, {.partition_fields = {"city"}});
  table.commit({"city=lima"});
  start();
  const std::string last = table.commit({"city=oslo"});
  lake.before_access([](auto, auto) { throw LakeError("denied"); });
  settle();
  EXPECT_EQ(status().error(), "denied");
  lake.before_access({});
  EXPECT_TRUE(eventually([&] { return status().last_synced == last; }));
  EXPECT_EQ(status().error(), "");
  EXPECT_EQ(status().last_failure->error, "denied");
}

}  // namespace
}  // namespace metasync::service
