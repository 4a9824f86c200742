#include "service/http/table_routes.h"

#include <algorithm>
#include <array>
#include <format>

#include <spdlog/spdlog.h>

#include "metasync/errors.h"
#include "metasync/text.h"
#include "service/http/views.h"

namespace metasync::service {
namespace {

using Preview = WorkerContext::Preview;

/// A route that asks the lake or the catalog.
Deferred asking(Deferred::Kind kind, std::function<Response()> make) {
  return {kind, [make = std::move(make)] {
            try {
              return make();
            } catch (const Postponed&) {
              return error_response(503, "Other long work leaves no room for the plan. Try again.");
            } catch (const Error& error) {
              return error_response(502, error.what());
            }
          }};
}

/// `show` takes the table as the reader of its format has it.
template <typename Show>
Reply with_lake_table(const TableCall& call, Show show) {
  return asking(Deferred::Kind::lake, [call, show] {
    const WorkerContext& context = call.service.context();
    const Location location(call.table.resolved->job.table.base_path);
    const auto storage = context.environment.open_storage(location);
    const auto table = call.table.table ? call.table.table : context.open(*call.table.resolved);
    return Response{.body = source::is_delta(*table) ? show(lake::delta::Table(location, storage))
                                                     : show(lake::Table(location, storage))};
  });
}

Reply read_markers(const TableCall& call) {
  return with_lake_table(call, [](const auto& table) { return views::markers(table); });
}

Reply read_timeline(const TableCall& call) {
  return with_lake_table(call, [](const auto& table) { return views::timeline(table); });
}

Reply with_preview(const TableCall& call, std::function<Response(Preview)> use) {
  WorkerContext& context = call.service.context();
  if (context.breaker.is_down(*call.table.resolved->job.endpoint)) {
    return error_response(503, "The catalog does not answer, so there is no plan.");
  }
  if (++context.plans > kMostPlans) {
    --context.plans;
    return error_response(503, "Other plans are being made. Try again.");
  }
  return asking(Deferred::Kind::plan, [&context, table = call.table, use = std::move(use)] {
    const std::unique_ptr<WorkerContext, void (*)(WorkerContext*)> counted(
        &context, [](WorkerContext* same) { --same->plans; });
    return use(context.preview(table));
  });
}

/// Whether the plan shows that someone has changed an entry since the table's last run.
bool is_out_of_date(const TableStatus& table, const engine::Outcome& plan) {
  const Health health = table.health();
  if (health == Health::dropped || health == Health::unregistered) {
    return plan.plan.before &&
           (health == Health::unregistered || std::ranges::contains(table.absent, plan.plan.name));
  }
  return health == Health::current && plan.last_commit == table.last_synced &&
         (plan.drift || plan.is_absent);
}

Reply read_plan(const TableCall& call) {
  if (!call.table.resolved->job.enabled) {
    return Response{.body = views::plan({})};
  }
  return with_preview(call, [call](Preview preview) {
    // So that the status is as true as the plan beside it.
    if (std::ranges::any_of(preview.plans,
                            std::bind_front(is_out_of_date, std::cref(call.table)))) {
      call.service.ask(call.table.id, Trigger::catalog, [](Requests& asked) { asked.sync = true; });
    }
    return Response{.body = views::plan(std::move(preview))};
  });
}

/// Nothing is done that could not be recorded.
Response record_and_do(const TableCall& call, const std::function<void()>& act,
                       const std::string& plan = "") {
  const std::string action = text::split_list(call.request.path, '/').back();
  try {
    call.service.context().audit_log.record_request(call.table.subject(Trigger::request), action,
                                                    call.request.client, plan);
  } catch (const Error& error) {
    call.service.context().metrics.count_lost_notice("audit_log");
    return error_response(500, std::format("Nothing was done. {}", error.what()));
  }
  spdlog::info("{}: {} asked to {}.", call.table.name().text(), call.request.client, action);
  act();
  return {.status = 202, .body = views::field("status", "accepted")};
}

std::optional<Response> refuse_while_paused(const TableCall& call) {
  return call.table.is_paused
             ? std::optional(error_response(409, "The table is paused. Resume it first."))
             : std::nullopt;
}

Reply ask(const TableCall& call, void (*add)(Requests&)) {
  return Deferred{Deferred::Kind::event, [call, add] {
                    return refuse_while_paused(call).or_else([&] {
                      return std::optional(record_and_do(
                          call, [&] { call.service.ask(call.table.id, Trigger::request, add); }));
                    });
                  }};
}

Reply set_paused(const TableCall& call, bool is_paused) {
  return Deferred{Deferred::Kind::event, [call, is_paused] {
                    return record_and_do(
                        call, [&] { call.service.set_paused(call.table.id, is_paused); });
                  }};
}

Reply approve(const TableCall& call) {
  const std::string id = call.request.parameter("plan").value_or("");
  if (id.empty()) {
    throw ConfigError("Give ?plan= the `approval.id` of the table's plan.");
  }
  if (std::optional<Response> refusal = refuse_while_paused(call)) {
    return *std::move(refusal);
  }
  return with_preview(call, [call, id](const Preview& preview) {
    if (!preview.approval || preview.approval->id() != id) {
      return error_response(409, "That is not the table's plan now. Look at it again.");
    }
    const auto add = [&](Requests& asked) {
      asked.sync = true;
      asked.approval = std::make_shared<Approval>(*preview.approval);
    };
    return record_and_do(call, [&] { call.service.ask(call.table.id, Trigger::request, add); }, id);
  });
}

constexpr auto kRoutes = std::to_array<TableRoute>({
    {"", false,
     [](const TableCall& call) -> Reply { return Response{.body = views::table(call.table)}; }},
    {"markers", false, read_markers},
    {"timeline", false, read_timeline},
    {"plan", false, read_plan},
    {"wait", false, wait_for_commit},
    {"sync", true,
     [](const TableCall& call) { return ask(call, [](Requests& asked) { asked.sync = true; }); }},
    {"compare", true,
     [](const TableCall& call) {
       return ask(call, [](Requests& asked) { asked.compare = true; });
     }},
    {"repair", true,
     [](const TableCall& call) {
       return ask(call, [](Requests& asked) { asked.sync = asked.full = true; });
     }},
    {"pause", true, [](const TableCall& call) { return set_paused(call, true); }},
    {"resume", true, [](const TableCall& call) { return set_paused(call, false); }},
    {"approve", true, approve},
});

}  // namespace

const TableRoute* find_table_route(std::string_view name) {
  const auto* found = std::ranges::find(kRoutes, name, &TableRoute::name);
  return found == kRoutes.end() ? nullptr : found;
}

Reply answer(const TableRoute& route, Service& service, const std::string& key,
             const Request& request) {
  const std::vector<std::string> ids =
      key.contains('.') ? service.ids_named(key, request.parameter("target").value_or(""))
                        : std::vector{key};
  if (ids.size() > 1) {
    return error_response(
        409, std::format("Several tables have this name. Add ?target=, or use one of the ids {}.",
                         text::join(ids, ", ")));
  }
  std::optional<TableStatus> table = ids.empty() ? std::nullopt : service.status(ids.front());
  if (!table) {
    return service.has_searched()
               ? error_response(404, "No table has this id or name. /v1/tables lists them.")
               : error_response(503, "The service is still searching for tables. Try again.");
  }
  if (route.writes && service.is_draining()) {
    return error_response(503, "The service is stopping. Try again.");
  }
  if (route.writes && !table->resolved->job.enabled) {
    return error_response(409, "The config turns this table off. Set `enabled: true` there.");
  }
  return route.reply({service, *std::move(table), request});
}

}  // namespace metasync::service
