#include <cstdlib>
#include <ctime>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "service/timing.h"

namespace metasync::service {
namespace {

using namespace std::chrono_literals;
using config::Cron;

class Schedule : public testing::Test {
 protected:
  void SetUp() override { set_zone("UTC"); }
  void TearDown() override { set_zone("UTC"); }

  static void set_zone(const char* zone) {
    setenv("TZ", zone, 1);
    tzset();
  }

  /// The next three times, in UTC.
  static std::string after(Cron::Time time, std::string_view schedule) {
    const Cron cron = Cron::parse(schedule).value();
    std::string times;
    for (int count = 0; count < 3; ++count) {
      time = cron.next_after(time);
      times += std::format("{}{:%F %R}", count == 0 ? "" : ", ", time);
    }
    return times;
  }

  // A Wednesday.
  static constexpr Cron::Time kNow = std::chrono::sys_days(2024y / 1 / 31) + 23h + 50min + 30s;
};

TEST_F(Schedule, CronGivesTheNextTimes) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"*/5 * * * *", "2024-01-31 23:55, 2024-02-01 00:00, 2024-02-01 00:05"},
      {" 10-30/20\t2,4 * * * ", "2024-02-01 02:10, 2024-02-01 02:30, 2024-02-01 04:10"},
      {"@Hourly", "2024-02-01 00:00, 2024-02-01 01:00, 2024-02-01 02:00"},
      {"0 6 * * Fri-sat", "2024-02-02 06:00, 2024-02-03 06:00, 2024-02-09 06:00"},
      {"0 0 * * 7", "2024-02-04 00:00, 2024-02-11 00:00, 2024-02-18 00:00"},
      {"0 0 2 * mon", "2024-02-02 00:00, 2024-02-05 00:00, 2024-02-12 00:00"},
      {"0 0 29 FEB *", "2024-02-29 00:00, 2028-02-29 00:00, 2032-02-29 00:00"},
  };
  for (const auto& [schedule, times] : cases) {
    EXPECT_EQ(after(kNow, schedule), times) << schedule;
  }
}

TEST_F(Schedule, CronFollowsTheLocalClockOverASpringChange) {
  set_zone("CET-1CEST,M3.5.0,M10.5.0/3");
  EXPECT_EQ(after(std::chrono::sys_days(2024y / 3 / 30), "0 6 * * *"),
            "2024-03-30 05:00, 2024-03-31 04:00, 2024-04-01 04:00");
}

TEST_F(Schedule, CronRefusesWhatNamesNoTime) {
  for (const char* schedule : {"", "* * * *", "* * * * * *", "60 * * * *", "*/0 * * * *",
                               "5-1 * * * *", "0 0 30 feb *", "0 0 * * someday", "@reboot"}) {
    EXPECT_EQ(Cron::parse(schedule), std::nullopt) << schedule;
  }
}

TEST_F(Schedule, PollsAreSpreadByTheJitter) {
  std::set<std::chrono::milliseconds> pauses;
  for (int count = 0; count < 100; ++count) {
    pauses.insert(until_poll({}, kNow));
  }
  EXPECT_GT(pauses.size(), 50U);
  EXPECT_GE(*pauses.begin(), 30s);
  EXPECT_LE(*pauses.rbegin(), 33s);
  EXPECT_EQ(until_poll({.cron = Cron::parse("0 0 * * *"), .jitter = 0s}, kNow), 9min + 30s);
}

TEST_F(Schedule, BackoffDoublesUpToItsLimit) {
  EXPECT_EQ(backoff(1, 15s), 1s);
  EXPECT_EQ(backoff(4, 15s), 8s);
  EXPECT_EQ(backoff(1000, 15s), 15s);
}

}  // namespace
}  // namespace metasync::service
