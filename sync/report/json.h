#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "metasync/engine/sync.h"
#include "metasync/lake/delta.h"
#include "metasync/lake/table.h"

/// The JSON that the commands and the service's routes have in common.
namespace metasync::report {

using Json = nlohmann::ordered_json;

inline Json or_null(const std::optional<std::string>& text) { return text ? Json(*text) : Json(); }
inline Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) {
    array.push_back(convert(item));
  }
  return array;
}

/// On one line, in ASCII, so that no reader sees a line end in it. Bytes that are not UTF-8 are
/// replaced.
[[nodiscard]] std::string compact(const Json& json);
/// In UTC, to the millisecond.
[[nodiscard]] Json time_json(const std::optional<engine::Outcome::Time>& time);

void fill_counts(Json& object, const engine::Counts& counts);
/// Adds the counts, the last commit and any periodic comparison to `table`, and returns the status.
std::string_view fill_outcome(Json& table, const engine::Outcome& outcome);
/// The same, with the drift and the changes.
std::string_view fill_plan(Json& table, const engine::Outcome& outcome);

[[nodiscard]] Json instant_json(const lake::Instant& instant);
/// In the same form, with its version as the time and its operation as the action.
[[nodiscard]] Json instant_json(const lake::delta::Commit& commit);
[[nodiscard]] Json protocol_json(const lake::delta::Protocol& protocol);
[[nodiscard]] Json unfinished_json(const lake::UnfinishedWrite& write);

}  // namespace metasync::report
