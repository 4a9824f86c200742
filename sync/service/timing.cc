#include "service/timing.h"

#include <algorithm>
#include <random>

namespace metasync::service {

using std::chrono::milliseconds;

milliseconds random_up_to(milliseconds most) {
  thread_local std::minstd_rand random(std::random_device{}());
  return milliseconds(std::uniform_int_distribution<milliseconds::rep>(0, most.count())(random));
}

milliseconds until_poll(const config::Schedule& schedule, config::Cron::Time now) {
  const milliseconds planned =
      schedule.cron ? std::chrono::ceil<milliseconds>(schedule.cron->next_after(now) - now)
                    : schedule.interval;
  return planned + random_up_to(schedule.jitter.value_or(schedule.interval / 10));
}

milliseconds backoff(int failures, milliseconds most) {
  return std::min(most, milliseconds(1000) * (1 << std::clamp(failures - 1, 0, 20)));
}

}  // namespace metasync::service
