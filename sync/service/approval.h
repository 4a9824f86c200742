#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "metasync/engine/sync.h"

namespace metasync::service {

/// Leave for one sync to make the changes that are otherwise withheld, and only those that were
/// shown. New commits don't void it, unless they add to what is moved, dropped or rebuilt.
class Approval {
 public:
  /// Whether the plans hold back something that an approval might let through.
  [[nodiscard]] static bool may_help(std::span<const engine::Outcome> usual);
  /// The policy under which such a plan is made and applied.
  static void allow(engine::Policy& policy);
  /// From the plans under the usual policy and under that one. Nullopt if it would not help.
  [[nodiscard]] static std::optional<Approval> between(std::span<const engine::Outcome> usual,
                                                       std::span<const engine::Outcome> allowed);

  /// The same for as long as the changes are.
  [[nodiscard]] std::string id() const;
  /// Of "move", "mass_drop" and "recreate".
  [[nodiscard]] const std::set<std::string>& kinds() const { return kinds_; }
  /// Throws CatalogRefusal if the plan goes beyond it.
  void check(const engine::Plan& plan) const;

 private:
  std::set<std::string> kinds_;
  std::set<std::string> digests_;  // One for each entry's plan.
};

}  // namespace metasync::service
