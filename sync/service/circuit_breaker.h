#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "metasync/config/config.h"
#include "service/silence.h"
#include "service/work_queue.h"

namespace metasync::service {

struct CatalogHealth {
  std::string name;   // Holds no secret.
  std::string error;  // Empty unless it is down.
};

/// Keeps tables away from a catalog that does not answer, while one probe asks it with backoff.
/// The probe also asks a catalog that is up now and then, so that an idle lake shows an outage.
/// Safe to share between threads.
class CircuitBreaker {
 public:
  using Endpoint = std::shared_ptr<const catalog::Endpoint>;

  /// Makes one call. Each catalog's runs on a thread of its own, as it may hang.
  using Probe = std::function<void(const Endpoint&)>;

  /// `release` is given each table that waited, once it may go on.
  CircuitBreaker(Probe probe, std::function<void(const std::string& table)> release);

  /// A catalog that is down is asked again at once, since the new settings may cure it.
  void configure(const config::Config& config);

  /// What the connections to this catalog must tell of their calls.
  [[nodiscard]] std::shared_ptr<Silence> silence_of(const catalog::Endpoint& endpoint) const;
  void report(const catalog::Endpoint& endpoint, const std::string& error);
  /// If the catalog is down, notes that the table waits for it, and returns true.
  [[nodiscard]] bool holds_back(const catalog::Endpoint& endpoint, const std::string& table);
  [[nodiscard]] bool is_down(const catalog::Endpoint& endpoint) const;

  [[nodiscard]] std::vector<CatalogHealth> health() const;

 private:
  struct Catalog {
    Endpoint endpoint;
    std::string error;
    int failures = 0;
    Clock::time_point next_probe;
    bool is_being_probed = false;
    std::shared_ptr<Silence> silence = std::make_shared<Silence>();
    std::set<std::string> waiting;
  };

  [[nodiscard]] static std::string error_of(const Catalog& catalog);
  /// Null if the config was reloaded meanwhile.
  Catalog* find(const Endpoint& endpoint);
  void probe(const Endpoint& endpoint);
  void end_outage(Catalog& catalog);
  static void note_failure(Catalog& catalog, const std::string& error);
  void probe_until_stopped(const std::stop_token& stop);

  Probe probe_;
  std::function<void(const std::string&)> release_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  bool has_new_probe_ = false;
  std::map<std::string, Catalog> catalogs_;  // By identity.
  std::list<std::future<void>> probes_;
  std::jthread prober_;
};

}  // namespace metasync::service
