#pragma once

#include <array>
#include <bitset>
#include <chrono>
#include <optional>
#include <string_view>

namespace metasync::config {

/// A crontab schedule, in this machine's time zone.
class Cron {
 public:
  using Time = std::chrono::system_clock::time_point;

  /// Five fields, or a word such as "@hourly". Nullopt if it is malformed or names no real day.
  [[nodiscard]] static std::optional<Cron> parse(std::string_view text);

  /// The first scheduled minute after `time`.
  [[nodiscard]] Time next_after(Time time) const;

  bool operator==(const Cron&) const = default;

 private:
  std::array<std::bitset<64>, 5> fields_;
  /// As in cron: when both are restricted, the day of the month or of the week is enough.
  bool either_day_ = false;
};

}  // namespace metasync::config
