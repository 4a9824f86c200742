#pragma once

#include <cstddef>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace metasync::simulator {

/// How often each kind of step, and each notable event, took place.
using Tally = std::map<std::string, std::size_t, std::less<>>;

/// What happened in a history.
struct Journal {
  std::vector<std::string> lines;
  Tally tally;

  /// Counts an event, and adds it to the last line.
  void note(const std::string& event) {
    ++tally[event];
    lines.back() += " (" + event + ")";
  }
  /// Adds details to the last line.
  void describe(const std::string& details) { lines.back() += " " + details; }
};

/// A sync broke an invariant.
class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace metasync::simulator
