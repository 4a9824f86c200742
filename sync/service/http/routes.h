#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <variant>

#include "service/event.h"
#include "service/http/access.h"
#include "service/http/message.h"

/// What each route answers. Nothing here waits: what may is handed back as a `Deferred`.
namespace metasync::service {

class Service;

/// More plans than this at once are refused.
inline constexpr int kMostPlans = 4;

/// An answer that takes time. Each kind has threads of its own, so that a store or a catalog that
/// hangs holds up only the routes that need it.
struct Deferred {
  enum class Kind : std::uint8_t { status, event, lake, plan, wait };

  Kind kind = Kind::status;
  /// After nullopt it is called again shortly, for as long as the client stays.
  std::function<std::optional<Response>()> make;
};

/// The request is a commit event that may come in. Its body goes to `handle_commit_event`.
struct ReadBody {};

using Reply = std::variant<Response, Deferred, ReadBody>;

[[nodiscard]] Reply handle_request(Service& service, Access& access, const Request& request);
[[nodiscard]] Reply handle_commit_event(Service& service, Access& access, const Event& event);

[[nodiscard]] Response error_response(int status, std::string_view message);
[[nodiscard]] Response too_large(const Access& access);

}  // namespace metasync::service
