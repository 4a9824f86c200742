#include "service/http/routes.h"

#include <algorithm>
#include <format>

#include "metasync/errors.h"
#include "metasync/text.h"
#include "service/http/assets.h"
#include "service/http/views.h"

namespace metasync::service {
namespace {

Response with_header(Response response, const std::string& name, std::string value) {
  response.headers[name] = std::move(value);
  return response;
}

Response no_route() { return error_response(404, "There is no such route. See /openapi.yaml."); }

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
  if (const auto asset = std::ranges::find(assets(), path, &Asset::path); asset != assets().end()) {
    return Response{.body = std::string(asset->content), .type = asset->type};
  }
  return std::nullopt;
}

Response read_table_part(Workshop& workshop, const Standing& standing, std::string_view part) {
  const fleet::Member& member = *standing.member;
  if (part == "timeline") {
    return {.body = views::timeline(workshop.open(member)->read_timeline())};
  }
  if (part == "markers") {
    const std::shared_ptr<const lake::Table> table = workshop.open(member);
    return {.body = views::markers(table->read_unfinished(table->read_timeline()))};
  }
  if (part != "plan") {
    return no_route();
  }
  if (!member.job.enabled) {
    return {.body = views::plan({})};
  }
  if (workshop.outages.holds_back(*member.job.endpoint, standing.id)) {
    return error_response(503, "The catalog does not answer, so there is no plan.");
  }
  // A catalog that hangs would otherwise tie up every thread, and the probes with them.
  if (!workshop.plans.try_acquire()) {
    return error_response(503, "Other plans are being made. Try again.");
  }
  const std::unique_ptr<Workshop, void (*)(Workshop*)> turn(
      &workshop, [](Workshop* shop) { shop->plans.release(); });
  return {.body = views::plan(workshop.run(engine::plan_table, member, /*full=*/standing.drift))};
}

Response read(Service& service, std::string_view path) {
  if (path == "/metrics") {
    return {.body = service.workshop().metrics.text(service.overview()),
            .type = "text/plain; version=0.0.4; charset=utf-8"};
  }
  const std::vector<std::string> parts = text::split_list(path, '/');
  if (parts.size() < 2 || parts.size() > 4 || parts[0] != "v1" || parts[1] != "tables") {
    return no_route();
  }
  if (parts.size() == 2) {
    return {.body = views::tables(service.overview())};
  }
  const std::optional<Standing> standing = service.standing(parts[2]);
  if (!standing) {
    return error_response(404, "No table has this id. /v1/tables lists them.");
  }
  if (parts.size() == 3) {
    return {.body = views::table(*standing)};
  }
  try {
    return read_table_part(service.workshop(), *standing, parts[3]);
  } catch (const Error& error) {
    return error_response(502, error.what());
  }
}

}  // namespace

Response error_response(int status, std::string_view message) {
  return {.status = status, .body = views::field("error", message)};
}

Response too_large(const Access& access) {
  return error_response(413, std::format("The request is over {} MiB. Raise --max-body-mib.",
                                         access.max_body_bytes() >> 20U));
}

std::optional<Response> answer(Service& service, Access& access, const Request& request) {
  const bool reads = request.method == "GET" || request.method == "HEAD";
  if (std::optional<Response> open = reads ? read_open(service, request.path) : std::nullopt) {
    return open;
  }
  // Before the rate, so that strangers can't use it up.
  if (!access.admits(request.callback_key, request.authorization)) {
    return with_header(
        error_response(401, "Send the service's token as HUDI-CALLBACK-KEY or as a bearer token."),
        "WWW-Authenticate", "Bearer");
  }
  if (!access.is_within_rate(Clock::now())) {
    return with_header(error_response(429, "Too many requests. Raise --max-request-rate."),
                       "Retry-After", "1");
  }
  const bool is_event = request.path == kCommitsPath;
  if (is_event ? request.method != "POST" : !reads) {
    return with_header(error_response(405, "This route takes another method. See /openapi.yaml."),
                       "Allow", is_event ? "POST" : "GET, HEAD");
  }
  if (!is_event) {
    return read(service, request.path);
  }
  if (request.content_length > access.max_body_bytes()) {
    return too_large(access);
  }
  return std::nullopt;
}

Response answer_event(Service& service, std::string body) {
  if (service.is_draining()) {
    return error_response(503, "The service is stopping. Its next start syncs every table.");
  }
  const Answer given = service.announce(std::move(body), Trigger::callback);
  if (given.kind == Answer::Kind::accepted) {
    return {.status = 202, .body = views::field("status", "accepted")};
  }
  return error_response(given.kind == Answer::Kind::malformed ? 400 : 404, given.error);
}

}  // namespace metasync::service
