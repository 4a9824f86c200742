#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/forwarding.h"
#include "service/circuit_breaker.h"
#include "service/table_status.h"

namespace metasync::service {

/// How the service stands at one moment.
struct Overview {
  /// As Service::for_each_table. The tables are not copied, as there may be 10,000.
  std::function<void(const std::function<void(const TableStatus&)>&)> for_each_table;
  std::vector<CatalogHealth> catalogs;
  std::vector<runner::DiscoveryError> errors;
  std::string config_error;  // Why the last reload was refused.
  std::size_t queue_length = 0;
};

/// What Prometheus scrapes. Safe to share between threads.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void count_run(const RunSummary& run);
  /// `result` is "accepted", "refused" or "malformed".
  void count_event(Trigger source, std::string_view result);
  /// `destination` is "audit_log" or "webhook".
  void count_lost_notice(std::string_view destination);
  void time_call(std::string_view call, std::chrono::duration<double> took);

  [[nodiscard]] std::string text(const Overview& overview) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

/// A catalog whose calls are timed, those that fail too.
class TimedCatalog final : public catalog::Forwarding {
 public:
  TimedCatalog(catalog::MetaSyncOperations& inner, Metrics& metrics)
      : Forwarding(inner), metrics_(&metrics) {}

 protected:
  void around(const Primitive& primitive, const std::function<void()>& make) override;

 private:
  Metrics* metrics_;
};

}  // namespace metasync::service
