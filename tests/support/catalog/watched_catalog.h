#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/forwarding.h"

namespace metasync::test {

/// Passes every primitive on to another catalog, and notes it.
class WatchedCatalog : public catalog::Forwarding {
 public:
  struct Call : Primitive {
    std::size_t index = 0;  // Its place in `calls()`.
  };
  using Hook = std::function<void(const Call&)>;

  using Forwarding::Forwarding;

  /// Runs before each call. If it throws, the call is noted but not made.
  void before_each(Hook hook) { before_ = std::move(hook); }
  /// Runs after each call that succeeded. If it throws, that is a lost reply.
  void after_each(Hook hook) { after_ = std::move(hook); }

  /// The names of the calls so far, in order.
  [[nodiscard]] const std::vector<std::string>& calls() const { return calls_; }
  [[nodiscard]] std::size_t writes() const { return writes_; }
  /// Forgets the calls so far. The hooks stay.
  void clear();

 protected:
  void around(const Primitive& primitive, const std::function<void()>& make) override;

 private:
  Hook before_;
  Hook after_;
  std::vector<std::string> calls_;
  std::size_t writes_ = 0;
};

}  // namespace metasync::test
