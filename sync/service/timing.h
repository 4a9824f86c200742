#pragma once

#include <chrono>

#include "metasync/backoff.h"
#include "metasync/config/service.h"

namespace metasync::service {

using Clock = std::chrono::steady_clock;
using Time = std::chrono::system_clock::time_point;

/// How long after `now` a table's next poll is, jitter included.
[[nodiscard]] inline std::chrono::milliseconds until_poll(const config::Schedule& schedule,
                                                          Time now) {
  const auto planned =
      schedule.cron
          ? std::chrono::ceil<std::chrono::milliseconds>(schedule.cron->next_after(now) - now)
          : schedule.interval;
  return planned + random_up_to(schedule.jitter.value_or(schedule.interval / 10));
}

/// Polls far apart are put on whole seconds, so that an idle lake wakes the workers rarely.
[[nodiscard]] inline Clock::time_point next_poll(const config::Schedule& schedule) {
  const auto pause = until_poll(schedule, std::chrono::system_clock::now());
  const Clock::time_point time = Clock::now() + pause;
  return pause < std::chrono::seconds(10) ? time : std::chrono::ceil<std::chrono::seconds>(time);
}

}  // namespace metasync::service
