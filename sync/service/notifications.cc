#include "service/notifications.h"

#include <algorithm>
#include <format>

#include <boost/algorithm/string/replace.hpp>
#include <spdlog/spdlog.h>

#include "metasync/errors.h"
#include "metasync/safe_text.h"
#include "metasync/text.h"
#include "report/changes.h"

namespace metasync::service {
namespace {

using report::Json;
using report::unless_empty;

/// Chat services show `text`, and take what is in angle brackets for links and mentions.
std::string chat_text(std::string_view line) {
  std::string text = printable(safe_message(line));
  boost::replace_all(text, "&", "&amp;");
  boost::replace_all(text, "<", "&lt;");
  boost::replace_all(text, ">", "&gt;");
  return text;
}

void post(Webhook& webhook, std::string_view event, const TableStatus& table, std::string_view news,
          Json changes = Json::array()) {
  const catalog::TableName name = table.name();
  const config::Job& job = table.resolved->job;
  const std::string label = (name.table.empty() ? job.table.base_path : name.text()) +
                            (job.target.empty() ? "" : " in " + job.target);
  webhook.post(report::compact(
      {{"event", event},
       {"time", report::time_json(std::chrono::system_clock::now())},
       {"id", table.id},
       {"database", unless_empty(name.database)},
       {"table", unless_empty(name.table)},
       {"base_path", redact(job.table.base_path)},
       {"target", unless_empty(job.target)},
       {"error", unless_empty(event == "failed" ? safe_message(table.error()) : "")},
       {"changes", std::move(changes)},
       {"text", chat_text(std::format("{} {}", label, news))}}));
}

void post_schema_change(Webhook& webhook, const TableStatus& table,
                        std::span<const engine::Outcome> outcomes) {
  std::vector<const engine::Plan*> plans;
  for (const engine::Outcome& outcome : outcomes) {
    // The columns are written first, and a later attempt then has none left to change.
    const engine::Plan* first = outcome.has_applied ? &outcome.plan : nullptr;
    first = outcome.interrupted.empty() ? first : &outcome.interrupted.front();
    if (first != nullptr && first->before && !first->columns.empty()) {
      plans.push_back(first);
    }
  }
  Json changes = Json::array();
  std::vector<std::string> words;
  report::visit_changes(plans, [&](const report::Difference& change, auto entries) {
    if (change.part == "column") {
      changes.push_back(report::change_json(change, entries));
      words.push_back(std::format("{} from {} to {}", change.name, change.before.value_or("absent"),
                                  change.after.value_or("absent")));
    }
  });
  if (!words.empty()) {
    post(webhook, "schema_changed", table,
         std::format("changed its schema: {}.", text::join(words, ", ")), std::move(changes));
  }
}

}  // namespace

void announce_changes(WorkerContext& context, const TableStatus& table, Trigger trigger,
                      std::span<const engine::Outcome> outcomes) {
  try {
    context.audit_log.record_run(table.subject(trigger), outcomes);
  } catch (const Error& error) {
    spdlog::error("{}", error.what());
    context.metrics.count_lost_notice("audit_log");
  }
  if (context.webhook.is_on()) {
    post_schema_change(context.webhook, table, outcomes);
  }
}

void announce_health(WorkerContext& context, const TableStatus& table, bool was_failing) {
  if (!context.webhook.is_on() || was_failing != table.error().empty()) {
    return;
  }
  if (was_failing) {
    post(context.webhook, "recovered", table, "has recovered.");
  } else {
    post(context.webhook, "failed", table, "fails to sync. " + table.error());
  }
}

}  // namespace metasync::service
