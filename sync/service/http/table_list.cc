#include "service/http/table_list.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "metasync/safe_text.h"
#include "metasync/setting.h"
#include "metasync/text.h"
#include "service/http/views.h"

namespace metasync::service {
namespace {

std::size_t count_in(const Request& request, const std::string& name, std::size_t fallback) {
  const std::optional<std::string> given = request.parameter(name);
  return given ? SettingValue{.text = *given, .origin = name}.number(0, 1'000'000'000) : fallback;
}

bool has_words(const TableStatus& table, const std::vector<std::string>& words) {
  if (words.empty()) {
    return true;
  }
  const config::Job& job = table.resolved->job;
  // Or a search would tell whether a guess at a password is right.
  std::string all = table.name().text() + " " + job.target + " " + redact(job.table.base_path);
  for (const catalog::TableName& entry : table.entries) {
    all.append(" ").append(entry.text());
  }
  all = text::lower(all);
  return std::ranges::all_of(words, [&](const std::string& word) { return all.contains(word); });
}

struct Match {
  Health health;
  Time behind_since;  // So the longest lag is first.
  std::size_t place;
  std::string id;

  auto operator<=>(const Match&) const = default;
};

}  // namespace

TableQuery TableQuery::of(const Request& request) {
  TableQuery query;
  query.words = text::split_list(text::lower(request.parameter("q").value_or("")), ' ');
  for (const std::string& word : text::split_list(request.parameter("status").value_or(""))) {
    const auto* name = std::ranges::find(kHealthNames, text::lower(word));
    if (name == kHealthNames.end()) {
      SettingValue{.text = word, .origin = "status"}.reject("a status, such as failed or current");
    }
    query.statuses.set(static_cast<std::size_t>(name - kHealthNames.begin()));
  }
  query.by_health =
      SettingValue{.text = request.parameter("order").value_or("path"), .origin = "order"}.choice(
          {"path", "status"}) == 1;
  query.offset = count_in(request, "offset", query.offset);
  query.limit = count_in(request, "limit", query.limit);
  return query;
}

std::string list_tables(const Service& service, const TableQuery& query) {
  views::Totals totals;
  std::vector<Match> matches;
  const Time now = std::chrono::system_clock::now();
  service.for_each_table([&](const TableStatus& table) {
    const Health health = table.health();
    ++totals.by_health.at(std::to_underlying(health));
    totals.longest_lag_seconds = std::max(totals.longest_lag_seconds, table.lag_seconds(now));
    if ((query.statuses.none() || query.statuses.test(std::to_underlying(health))) &&
        has_words(table, query.words)) {
      matches.emplace_back(health, table.behind_since.value_or(now), matches.size(), table.id);
    }
  });
  totals.matching = matches.size();
  const std::size_t first = std::min(query.offset, matches.size());
  const std::size_t count = std::min(query.limit, matches.size() - first);
  if (query.by_health) {
    std::ranges::partial_sort(matches,
                              matches.begin() + static_cast<std::ptrdiff_t>(first + count));
  }
  // One at a time, since 10,000 as one JSON value would take more memory than the service does.
  std::string tables;
  for (const Match& match : std::span(matches).subspan(first, count)) {
    if (const std::optional<TableStatus> table = service.status(match.id)) {
      tables.append(tables.empty() ? "" : ",").append(views::table_in_list(*table));
    }
  }
  return views::tables(std::move(tables), totals, service.overview());
}

}  // namespace metasync::service
