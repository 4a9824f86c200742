#include "service/circuit_breaker.h"

#include <algorithm>
#include <format>
#include <utility>

#include <spdlog/spdlog.h>

#include "metasync/catalog/back_end.h"
#include "metasync/errors.h"
#include "service/timing.h"

namespace metasync::service {
namespace {

constexpr std::chrono::seconds kLongestPause(15);
/// Together they show within a minute that a catalog is down, even one that hangs. The silence is
/// the longer, so that a probe's answer tells one slow call from a hang.
constexpr std::chrono::seconds kProbeInterval(20);
constexpr std::chrono::seconds kLongestSilence(30);

/// Why the catalog did not answer, or "". A refusal is an answer, and each table will report it.
std::string failure_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const CatalogUnavailable& error) {
    return error.what();
  } catch (const std::exception&) {
    return "";
  }
  return "";
}

}  // namespace

CircuitBreaker::CircuitBreaker(Probe probe, std::function<void(const std::string&)> release)
    : probe_(std::move(probe)),
      release_(std::move(release)),
      prober_(std::bind_front(&CircuitBreaker::probe_until_stopped, this)) {}

void CircuitBreaker::configure(const config::Config& config) {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, Catalog> old = std::exchange(catalogs_, {});
  for (const config::Job* job : config.all_jobs()) {
    const std::string identity = catalog::identity_of(*job->endpoint);
    if (job->enabled && !catalogs_.contains(identity)) {
      const std::string error = error_of(old[identity]);
      catalogs_[identity] = {
          .endpoint = job->endpoint,
          .error = error,
          .next_probe = error.empty() ? Clock::now() + kProbeInterval : Clock::now(),
          .silence = old[identity].silence};
    }
  }
  for (auto& [identity, catalog] : old) {
    end_outage(catalog);  // Its tables come back if they must wait again.
  }
  has_new_probe_ = true;
  changed_.notify_one();
}

void CircuitBreaker::end_outage(Catalog& catalog) {
  std::ranges::for_each(catalog.waiting, release_);
  catalog = {.endpoint = catalog.endpoint,
             .next_probe = Clock::now() + kProbeInterval,
             .silence = catalog.silence};
}

void CircuitBreaker::note_failure(Catalog& catalog, const std::string& error) {
  if (catalog.error.empty()) {
    spdlog::warn("{} does not answer. Its tables wait until it does.",
                 catalog::label_of(*catalog.endpoint));
  }
  catalog.error = error;
  catalog.next_probe = Clock::now() + backoff(++catalog.failures, kLongestPause);
}

std::shared_ptr<Silence> CircuitBreaker::silence_of(const catalog::Endpoint& endpoint) const {
  const std::scoped_lock lock(mutex_);
  const auto found = catalogs_.find(catalog::identity_of(endpoint));
  return found == catalogs_.end() ? std::make_shared<Silence>() : found->second.silence;
}

void CircuitBreaker::report(const catalog::Endpoint& endpoint, const std::string& error) {
  const std::scoped_lock lock(mutex_);
  const auto found = catalogs_.find(catalog::identity_of(endpoint));
  if (found != catalogs_.end() && found->second.error.empty()) {
    note_failure(found->second, error);
    has_new_probe_ = true;
    changed_.notify_one();
  }
}

bool CircuitBreaker::holds_back(const catalog::Endpoint& endpoint, const std::string& table) {
  const std::scoped_lock lock(mutex_);
  const auto found = catalogs_.find(catalog::identity_of(endpoint));
  if (found == catalogs_.end() || found->second.error.empty()) {
    return false;
  }
  found->second.waiting.insert(table);
  return true;
}

std::string CircuitBreaker::error_of(const Catalog& catalog) {
  if (catalog.error.empty() && catalog.silence->length() > kLongestSilence) {
    return std::format("{} has not answered for over {}. Check it, and the network.",
                       catalog::label_of(*catalog.endpoint), kLongestSilence);
  }
  return catalog.error;
}

bool CircuitBreaker::is_down(const catalog::Endpoint& endpoint) const {
  const std::scoped_lock lock(mutex_);
  const auto found = catalogs_.find(catalog::identity_of(endpoint));
  return found != catalogs_.end() && !error_of(found->second).empty();
}

std::vector<CatalogHealth> CircuitBreaker::health() const {
  const std::scoped_lock lock(mutex_);
  std::vector<CatalogHealth> all;
  for (const auto& [identity, catalog] : catalogs_) {
    const std::string name = catalog::label_of(*catalog.endpoint);
    // Two logins to one server have one name.
    if (const auto same = std::ranges::find(all, name, &CatalogHealth::name); same == all.end()) {
      all.push_back({name, error_of(catalog)});
    } else if (same->error.empty()) {
      same->error = error_of(catalog);
    }
  }
  return all;
}

CircuitBreaker::Catalog* CircuitBreaker::find(const Endpoint& endpoint) {
  const auto found = catalogs_.find(catalog::identity_of(*endpoint));
  return found == catalogs_.end() || found->second.endpoint != endpoint ? nullptr : &found->second;
}

void CircuitBreaker::probe(const Endpoint& endpoint) {
  const std::string error = failure_of([&] { probe_(endpoint); });
  const std::scoped_lock lock(mutex_);
  Catalog* catalog = find(endpoint);
  if (catalog == nullptr) {
    return;
  }
  catalog->is_being_probed = false;
  has_new_probe_ = true;
  changed_.notify_one();
  if (!error.empty()) {
    note_failure(*catalog, error);
    return;
  }
  if (!catalog->error.empty()) {
    spdlog::info("{} answers again.", catalog::label_of(*endpoint));
  }
  end_outage(*catalog);
}

void CircuitBreaker::probe_until_stopped(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const auto first = std::ranges::min_element(
        catalogs_, {}, [](const auto& pair) { return pair.second.next_probe; });
    const Clock::time_point due =
        first == catalogs_.end() ? Clock::time_point::max() : first->second.next_probe;
    if (const Clock::time_point now = Clock::now(); now < due) {
      changed_.wait_until(lock, stop, std::min(due, now + std::chrono::hours(1)),
                          [&] { return std::exchange(has_new_probe_, false); });
      continue;
    }
    Catalog& catalog = first->second;
    catalog.next_probe = Clock::time_point::max();
    if (!std::exchange(catalog.is_being_probed, true)) {
      probes_.remove_if([](const std::future<void>& one) {
        return one.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      });
      probes_.push_back(
          std::async(std::launch::async, &CircuitBreaker::probe, this, catalog.endpoint));
    }
  }
}

}  // namespace metasync::service
