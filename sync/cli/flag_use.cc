#include "flag_use.h"

#include <algorithm>
#include <array>
#include <format>

#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::cli {
namespace {

using config::Group;

/// Hudi has keys for these too, but no flags.
bool is_our_flag(const config::Setting& setting) {
  constexpr auto kOthers = std::to_array<std::string_view>(
      {"snapshot-with-table-name", "hive-style-partitioning", "recreate-table-on-error",
       "force-recreate", "aws-role-arn"});
  return setting.key.starts_with("metasync.") ||
         (setting.own != nullptr && setting.flag.starts_with(setting.back_end->mode)) ||
         std::ranges::contains(kOthers, setting.flag);
}

/// `verify` and `doctor` make a sync's plan, and `discover` prints the settings for one.
bool plans(const Command& command) {
  return &command != &kStatusCommand && &command != &kWaitCommand && &command != &kDropCommand &&
         &command != &kCollectCommand && &command != &kInspectCommand;
}

}  // namespace

bool is_of_use(const config::Setting& setting, const Command& command) {
  const std::string_view name = setting.name;
  if (name == "audit_log") {
    // `plan` takes what `sync` does, and `discover` prints it.
    return command.serves || &command == &kSyncCommand || &command == &kPlanCommand ||
           &command == &kDropCommand || &command == &kDiscoverCommand;
  }
  if (name == "from_catalog" && &command == &kDropCommand) {
    return false;
  }
  if (&command == &kInspectCommand) {
    return setting.group == Group::program || name == "formats" ||
           (setting.group == Group::storage && name != "location_map");
  }
  switch (setting.group) {
    case Group::schedule:
    case Group::service:
      return command.serves;
    case Group::partitions:
    case Group::entry:
    case Group::policy:
      if (name == "create" || name == "conditional_sync") {
        return plans(command) || &command == &kStatusCommand || &command == &kWaitCommand;
      }
      // `verify` always compares, and never mends.
      return plans(command) &&
             (&command != &kVerifyCommand || (name != "verify_interval" && name != "repair"));
    case Group::table:
    case Group::discovery:
    case Group::process:
      return &command != &kCollectCommand;
    case Group::back_end:
      if (setting.has_scope(catalog::Setting::Scope::entry)) {
        return plans(command);
      }
      // A publisher has no tables to collect.
      return &command != &kCollectCommand ||
             (setting.is_connection() && !setting.back_end->capabilities.publisher);
    case Group::catalog:
      if (name == "bypass_notification_log") {
        return plans(command) || &command == &kDropCommand;
      }
      return plans(command) || name != "allow_incompatible_types";
    default:
      return true;
  }
}

void refuse_unused(std::span<const config::Flag> flags, const Command& command) {
  for (const config::Flag& flag : flags) {
    if (!is_our_flag(*flag.setting) || is_of_use(*flag.setting, command)) {
      continue;
    }
    std::vector<std::string> users;
    for (const Command* other : commands()) {
      if (is_of_use(*flag.setting, *other)) {
        users.emplace_back(other->name);
      }
    }
    throw ConfigError(std::format("{} does not use --{}, which is for {}. Leave it out.",
                                  command.name, flag.setting->flag, text::join(users, ", ")));
  }
}

}  // namespace metasync::cli
