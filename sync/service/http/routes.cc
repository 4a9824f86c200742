#include "service/http/routes.h"

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "metasync/errors.h"
#include "metasync/text.h"
#include "service/http/assets.h"
#include "service/http/table_list.h"
#include "service/http/table_routes.h"
#include "service/http/views.h"
#include "service/service.h"

namespace metasync::service {
namespace {

constexpr std::string_view kCommitsPath = "/v1/commits";

Response with_header(Response response, const std::string& name, std::string value) {
  response.headers[name] = std::move(value);
  return response;
}

/// What needs no token: the probes, and the page, which asks for one.
std::optional<Response> read_open(const Service& service, std::string_view path) {
  if (path == "/healthz") {
    return Response{.body = views::field("status", "ok")};
  }
  if (path == "/readyz") {
    const std::string why_not = service.unreadiness();
    return why_not.empty() ? Response{.body = views::field("status", "ok")}
                           : Response{.status = 503, .body = views::field("status", why_not)};
  }
  static const std::map<std::string_view, std::string_view> kTypes{
      {".html", "text/html; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".yaml", "application/yaml"}};
  const std::string_view name = path == "/" ? "index.html" : path.substr(path.empty() ? 0 : 1);
  if (const auto asset = std::ranges::find(assets(), name, &Asset::name); asset != assets().end()) {
    return Response{.body = std::string(asset->content),
                    .type = kTypes.at(name.substr(name.rfind('.')))};
  }
  return std::nullopt;
}

Response too_fast() {
  return with_header(error_response(429, "Too many requests. Raise --max-request-rate."),
                     "Retry-After", "1");
}

Reply read_metrics(Service& service, const Request& /*request*/) {
  return Deferred{.make = [&service] {
    return Response{.body = service.context().metrics.text(service.overview()),
                    .type = "text/plain; version=0.0.4; charset=utf-8"};
  }};
}

Reply read_tables(Service& service, const Request& request) {
  return Deferred{.make = [&service, query = TableQuery::of(request)] {
    return Response{.body = list_tables(service, query)};
  }};
}

Reply read_history(Service& service, const Request& /*request*/) {
  return Response{.body = views::history(service.context().history.samples())};
}

Response wrong_method(bool takes_post) {
  return with_header(error_response(405, "This route takes another method. See /openapi.yaml."),
                     "Allow", takes_post ? "POST" : "GET, HEAD");
}

bool reads(const Request& request) { return request.method == "GET" || request.method == "HEAD"; }

Reply dispatch(Service& service, const Request& request) {
  static const std::map<std::string, Reply (*)(Service&, const Request&)> kRoutes{
      {"metrics", read_metrics}, {"v1/history", read_history}, {"v1/tables", read_tables}};
  const std::vector<std::string> parts = text::split_list(request.path, '/');
  if (const auto route = kRoutes.find(text::join(parts, "/")); route != kRoutes.end()) {
    return reads(request) ? route->second(service, request) : wrong_method(false);
  }
  const bool is_of_table =
      parts.size() > 2 && parts.size() < 5 && parts[0] == "v1" && parts[1] == "tables";
  const TableRoute* route =
      is_of_table ? find_table_route(parts.size() == 4 ? parts[3] : "") : nullptr;
  if (route == nullptr) {
    return error_response(404, "There is no such route. See /openapi.yaml.");
  }
  if (route->writes ? request.method != "POST" : !reads(request)) {
    return wrong_method(route->writes);
  }
  return answer(*route, service, parts[2], request);
}

Response on_commit_event(Service& service, const Event& event) {
  if (service.is_draining()) {
    return error_response(503, "The service is stopping. Its next start syncs every table.");
  }
  const EventResult given = service.on_commit_event(event, Trigger::callback);
  if (given.kind == EventResult::Kind::accepted) {
    return {.status = 202, .body = views::field("status", "accepted")};
  }
  return error_response(given.kind == EventResult::Kind::malformed ? 400 : 404, given.error);
}

}  // namespace

Response error_response(int status, std::string_view message) {
  return {.status = status, .body = views::field("error", message)};
}

Response too_large(const Access& access) {
  return error_response(413, std::format("The request is over {} MiB. Raise --max-body-mib.",
                                         access.max_body_bytes() >> 20U));
}

Reply handle_request(Service& service, Access& access, const Request& request) {
  if (const std::string refusal = access.hosts().refusal(request); !refusal.empty()) {
    return error_response(403, refusal);
  }
  if (std::optional<Response> open =
          reads(request) ? read_open(service, request.path) : std::nullopt) {
    return *std::move(open);
  }
  // Before the rate, so that strangers can't use it up.
  if (!access.admits(request.callback_key, request.authorization)) {
    return with_header(
        error_response(401, "Send the service's token as HUDI-CALLBACK-KEY or as a bearer token."),
        "WWW-Authenticate", "Bearer");
  }
  if (request.path != kCommitsPath) {
    try {
      return access.is_within_rate(Clock::now()) ? dispatch(service, request) : too_fast();
    } catch (const ConfigError& error) {
      return error_response(400, error.what());
    }
  }
  if (request.method != "POST") {
    return wrong_method(true);
  }
  if (request.content_length > access.max_body_bytes()) {
    return too_large(access);
  }
  if (request.content_type.starts_with("multipart/form-data")) {
    return error_response(400, "The event is a form. Send it as JSON.");
  }
  return ReadBody();
}

Reply handle_commit_event(Service& service, Access& access, const Event& event) {
  // Only now, so that events that never end can't use it up.
  if (!access.is_within_rate(Clock::now())) {
    return too_fast();
  }
  if (service.needs_lake(event)) {
    return Deferred{Deferred::Kind::event,
                    [&service, event] { return on_commit_event(service, event); }};
  }
  return on_commit_event(service, event);
}

}  // namespace metasync::service
