#include "progress.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <iostream>

#include <indicators/progress_bar.hpp>
#include <unistd.h>

#include "terminal.h"

namespace metasync::cli {

struct Progress::Bar {
  static constexpr std::size_t kWidth = 20;
  static constexpr std::size_t kLongestName = 24;

  // It never reaches its maximum, at which it would end the line and so stay on the screen.
  static constexpr std::size_t kSteps = 1000;
  indicators::ProgressBar bar{indicators::option::BarWidth{kWidth},
                              indicators::option::MaxProgress{kSteps + 1},
                              indicators::option::Stream{std::cerr}};
};

Progress::Progress() = default;

Progress::~Progress() {
  if (bar_) {
    std::cerr << "\r\x1B[K" << std::flush;
  }
}

void Progress::show(const catalog::TableName& name, std::size_t done, std::size_t total) {
  if (total == 0 || !is_terminal(STDERR_FILENO)) {
    return;
  }
  if (!bar_) {
    // The library switches to the locale that the environment names, and throws if that one is
    // not installed. In this one it can measure only ASCII.
    setenv("LC_ALL", "C", 1);
    bar_ = std::make_unique<Bar>();
  }
  std::string title = name.table.substr(0, Bar::kLongestName);
  std::ranges::replace_if(title, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  bar_->bar.set_option(indicators::option::PrefixText{title + " "});
  bar_->bar.set_option(
      indicators::option::PostfixText{std::format("{}/{} partitions\x1B[K", done, total)});
  bar_->bar.set_progress(std::min(done, total) * Bar::kSteps / total);
}

}  // namespace metasync::cli
