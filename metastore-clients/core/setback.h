#pragma once

#include <stdexcept>
#include <string>

namespace metasync::catalog {

/// Why one server could not be used. The cause follows its URL: "... refused the connection."
struct Fault {
  std::string cause;
  bool lasting = false;  // It is no use to try this server again.
};

/// One try came to nothing, and nothing was written. It is thrown by modules too.
class __attribute__((visibility("default"))) Setback : public std::runtime_error {
 public:
  explicit Setback(const Fault& fault) : std::runtime_error(fault.cause), lasting_(fault.lasting) {}

  [[nodiscard]] Fault fault() const { return {.cause = what(), .lasting = lasting_}; }

 private:
  bool lasting_;
};

/// Throws a lasting Setback.
[[noreturn]] inline void give_up(const std::string& cause) {
  throw Setback({.cause = cause, .lasting = true});
}

}  // namespace metasync::catalog
