#include <format>
#include <utility>

#include "metasync/engine/wait.h"
#include "metasync/errors.h"
#include "metasync/setting.h"
#include "metasync/text.h"
#include "service/http/table_routes.h"
#include "service/http/views.h"

namespace metasync::service {
namespace {

constexpr int kMostWaits = 200;
constexpr std::chrono::hours kLongestTimeout(1);
/// Between the table's own runs. Another process may sync it too.
constexpr std::chrono::seconds kRecheck(5);

/// One caller's wait. It asks the catalog itself, so its answer never rests on our memory.
class Waiter {
 public:
  Waiter(const TableCall& call, std::chrono::milliseconds timeout)
      : service_(call.service),
        id_(call.table.id),
        wait_(call.request.parameter("commit")),
        deadline_(Clock::now() + timeout),
        counted_(service_.context().waits) {}

  std::optional<Response> look() {
    const std::optional<TableStatus> table = service_.status(id_);
    if (!table || service_.is_draining()) {
      return table ? error_response(503, "The service is stopping. Try again.")
                   : error_response(404, "The service no longer follows this table.");
    }
    const Time last_run = table->runs.empty() ? Time() : table->runs.front().began;
    const bool is_over = Clock::now() >= deadline_;
    if (last_run == last_run_ && Clock::now() < next_check_ && !is_over) {
      return std::nullopt;
    }
    last_run_ = last_run;
    next_check_ = Clock::now() + kRecheck;
    const std::string why_not = check(*table);
    if (why_not.empty()) {
      return Response{.body = views::synced(wait_.commit())};
    }
    if (is_over) {
      const std::string cause = table->is_paused ? "The table is paused." : table->error();
      return error_response(
          504, text::trim(std::format("The wait has timed out. {} {}", why_not, cause)));
    }
    if (!std::exchange(has_woken_, true)) {
      service_.context().queue.add(id_, Trigger::request);  // It need not wait for its next poll.
    }
    return std::nullopt;
  }

 private:
  std::string check(const TableStatus& table) try {
    WorkerContext& context = service_.context();
    const config::Job& job = table.resolved->job;
    std::string why_not = "The catalog does not answer.";
    if (!context.breaker.is_down(*job.endpoint)) {
      context.pool.use(job.endpoint, [&](catalog::MetaSyncOperations& catalog) {
        why_not = wait_.check(settings_for(table, *table.resolved), catalog, context.environment);
      });
    }
    return why_not;
  } catch (const Error& error) {
    return error.what();
  }

  Service& service_;
  std::string id_;
  engine::CommitWait wait_;
  Clock::time_point deadline_;
  std::shared_ptr<void> counted_;
  Clock::time_point next_check_;
  Time last_run_;
  bool has_woken_ = false;
};

}  // namespace

Reply wait_for_commit(const TableCall& call) {
  call.request.expect_only({"commit", "timeout", "target"});
  const SettingValue timeout{.text = call.request.parameter("timeout").value_or("1m"),
                             .origin = "timeout"};
  if (timeout.duration() > kLongestTimeout) {
    timeout.reject("a time of up to 1h");
  }
  if (const auto commit = call.request.parameter("commit"); commit && call.table.table) {
    std::ignore = call.table.table->commit_id(std::string(text::trim(*commit)));
  }
  if (call.service.context().waits.use_count() > kMostWaits) {
    return error_response(503, "Too many others are waiting. Try again.");
  }
  return Deferred{
      Deferred::Kind::wait,
      std::bind_front(&Waiter::look, std::make_shared<Waiter>(call, timeout.duration()))};
}

}  // namespace metasync::service
