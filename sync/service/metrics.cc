#include "service/metrics.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <boost/scope/scope_exit.hpp>
#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "metasync/safe_text.h"

namespace metasync::service {
namespace {

using prometheus::MetricFamily;
using Labels = std::vector<prometheus::ClientMetric::Label>;
using Counters = prometheus::Family<prometheus::Counter>;
using Histograms = prometheus::Family<prometheus::Histogram>;

void observe(Histograms& family, const prometheus::Labels& labels,
             std::chrono::duration<double> took) {
  const prometheus::Histogram::BucketBoundaries seconds{0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300};
  family.Add(labels, seconds).Observe(took.count());
}

std::string cause_of(const RunSummary& run) {
  if (run.catalog_unavailable) {
    return "outage";
  }
  return run.misconfigured ? "config" : "table";
}

/// Gauges are made at each scrape, so that a table's go when the table does.
MetricFamily gauge(std::string name, std::string help) {
  return {.name = std::move(name), .help = std::move(help), .type = prometheus::MetricType::Gauge};
}

void put(MetricFamily& family, const Labels& labels, auto value) {
  family.metric.push_back({.label = labels, .gauge = {static_cast<double>(value)}});
}

MetricFamily gauge(std::string name, std::string help, auto value) {
  MetricFamily family = gauge(std::move(name), std::move(help));
  put(family, {}, value);
  return family;
}

/// A few at a time, since the library takes far more memory for a sample than its text does.
void append_table_gauge(std::string& text, const Overview& overview, MetricFamily family,
                        double (*value_of)(const TableStatus&)) {
  constexpr std::size_t kAtOnce = 200;
  bool has_heading = false;
  const auto flush = [&] {
    const std::string part = prometheus::TextSerializer().Serialize({family});
    const std::size_t samples = part.find('\n', part.find("\n# TYPE") + 1) + 1;
    text.append(part, std::exchange(has_heading, true) ? samples : 0);
    family.metric.clear();
  };
  overview.for_each_table([&](const TableStatus& table) {
    const catalog::TableName name = table.name();
    Labels labels{
        {"database", printable(name.database)}, {"table", printable(name.table)}, {"id", table.id}};
    if (const std::string& target = table.resolved->job.target; !target.empty()) {
      labels.push_back({"target", printable(target)});
    }
    put(family, labels, value_of(table));
    if (family.metric.size() == kAtOnce) {
      flush();
    }
  });
  flush();
}

std::string table_gauges(const Overview& overview) {
  std::string text;
  append_table_gauge(
      text, overview,
      gauge("metasync_table_lag_seconds", "Time for which the catalog has lacked a change."),
      [](const TableStatus& table) { return table.lag_seconds(); });
  append_table_gauge(
      text, overview,
      gauge("metasync_table_failing", "1 if the last sync or full comparison failed."),
      [](const TableStatus& table) { return table.error().empty() ? 0.0 : 1.0; });
  append_table_gauge(
      text, overview,
      gauge("metasync_table_drift", "1 while drift that a full comparison found stands."),
      [](const TableStatus& table) { return table.drift ? 1.0 : 0.0; });
  append_table_gauge(text, overview, gauge("metasync_table_paused", "1 while the table is paused."),
                     [](const TableStatus& table) { return table.is_paused ? 1.0 : 0.0; });
  return text;
}

std::vector<MetricFamily> gauges(const Overview& overview) {
  std::array<std::size_t, kHealthNames.size()> counts{};
  overview.for_each_table(
      [&](const TableStatus& table) { ++counts.at(std::to_underlying(table.health())); });
  MetricFamily by_status = gauge("metasync_tables_by_status", "Tables that have each status.");
  for (const auto [name, count] : std::views::zip(kHealthNames, counts)) {
    put(by_status, {{"status", std::string(name)}}, count);
  }
  MetricFamily up = gauge("metasync_catalog_up", "0 while the catalog does not answer.");
  for (const CatalogHealth& catalog : overview.catalogs) {
    put(up, {{"catalog", printable(catalog.name)}}, catalog.error.empty());
  }
  return {
      std::move(by_status),
      std::move(up),
      gauge("metasync_tables", "Tables in this process's shard.",
            std::ranges::fold_left(counts, std::size_t{0}, std::plus())),
      gauge("metasync_queue_length", "Tables that wait for a worker.", overview.queue_length),
      gauge("metasync_unsearched_folders",
            "Folders and catalogs that the last search could not list.", overview.errors.size()),
      gauge("metasync_config_valid", "0 if the last reload was refused.",
            overview.config_error.empty())};
}

}  // namespace

struct Metrics::Families {
  Counters& counters(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }
  Histograms& histograms(const std::string& name, const std::string& help) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
  Counters& runs = counters("metasync_runs_total", "Syncs, full comparisons and repairs.");
  Counters& errors = counters("metasync_errors_total", "Runs that failed.");
  Counters& partitions = counters("metasync_partitions_changed_total", "Partitions written.");
  Counters& events = counters("metasync_events_total", "Commit events received.");
  Counters& lost_notices =
      counters("metasync_lost_notices_total", "Audit lines and webhook messages that were lost.");
  Histograms& run_times = histograms("metasync_run_duration_seconds", "Time of a run.");
  Histograms& call_times =
      histograms("metasync_catalog_call_duration_seconds", "Time of a catalog call.");
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {
  // A counter that first appears at 1 shows no increase.
  for (const char* cause : {"outage", "config", "table"}) {
    families_->errors.Add({{"cause", cause}});
  }
  for (const char* destination : {"audit_log", "webhook"}) {
    families_->lost_notices.Add({{"destination", destination}});
  }
  for (const char* change : {"added", "updated", "dropped"}) {
    families_->partitions.Add({{"change", change}});
  }
}

Metrics::~Metrics() = default;

void Metrics::count_run(const RunSummary& run) {
  const std::string kind(run.kind);
  families_->runs.Add({{"kind", kind}, {"status", std::string(run.result())}}).Increment();
  observe(families_->run_times, {{"kind", kind}}, run.took);
  if (!run.error.empty()) {
    families_->errors.Add({{"cause", cause_of(run)}}).Increment();
  }
  // A comparison writes nothing, and a failed run may not have written all that it counted.
  if (run.kind != "verify" && run.error.empty()) {
    const auto count = [&](const char* change, std::size_t partitions) {
      families_->partitions.Add({{"change", change}}).Increment(static_cast<double>(partitions));
    };
    count("added", run.counts.partitions_added);
    count("updated", run.counts.partitions_updated);
    count("dropped", run.counts.partitions_dropped);
  }
}

void Metrics::count_event(Trigger source, std::string_view result) {
  families_->events
      .Add({{"source", std::string(to_string(source))}, {"result", std::string(result)}})
      .Increment();
}

void Metrics::count_lost_notice(std::string_view destination) {
  families_->lost_notices.Add({{"destination", std::string(destination)}}).Increment();
}

void Metrics::time_call(std::string_view call, std::chrono::duration<double> took) {
  observe(families_->call_times, {{"call", std::string(call)}}, took);
}

std::string Metrics::text(const Overview& overview) const {
  const prometheus::TextSerializer serializer;
  return table_gauges(overview) + serializer.Serialize(gauges(overview)) +
         serializer.Serialize(families_->registry.Collect());
}

void TimedCatalog::around(const Primitive& primitive, const std::function<void()>& make) {
  const Clock::time_point began = Clock::now();
  const boost::scope::scope_exit timed(
      [&] { metrics_->time_call(primitive.name, Clock::now() - began); });
  make();
}

}  // namespace metasync::service
