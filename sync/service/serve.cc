#include "metasync/service/serve.h"

#include <csignal>
#include <cstdlib>
#include <future>

#include <spdlog/spdlog.h>

#include "metasync/errors.h"
#include "metasync/module.h"
#include "service/http/access.h"
#include "service/http/server.h"
#include "service/kafka/consumer.h"
#include "service/service.h"

namespace metasync::service {
namespace {

/// The signals that we wait for. Threads started after this leave them to the caller's.
class Signals {
 public:
  Signals() {
    sigemptyset(&set_);
    for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
      sigaddset(&set_, number);
    }
    pthread_sigmask(SIG_BLOCK, &set_, nullptr);
  }

  [[nodiscard]] int wait() const {
    int number = 0;
    sigwait(&set_, &number);
    return number;
  }

  [[nodiscard]] bool has_stop() const {
    const timespec no_wait{};
    const int number = sigtimedwait(&set_, nullptr, &no_wait);
    return number == SIGINT || number == SIGTERM;
  }

 private:
  sigset_t set_{};
};

std::unique_ptr<kafka::Consumer> open_kafka(const config::KafkaSettings& settings,
                                            const kafka::OnEvent& on_event) {
  if (settings.brokers.empty() != settings.topics.empty()) {
    throw ConfigError("Kafka needs both --kafka-brokers and --kafka-topic. Give the other too.");
  }
  std::unique_ptr<kafka::Consumer> consumer;
  if (!settings.brokers.empty()) {
    module_function<kafka::Open>("kafka", kafka::kOpenSymbol)(settings, on_event, consumer);
  }
  return consumer;
}

/// The service and its two sources of events.
class Daemon {
 public:
  explicit Daemon(config::Config config)
      : first_(config.process),
        drain_timeout_(first_.service.drain_timeout),
        server_(first_.service.http.listen, std::make_shared<Access>(first_.service.http)),
        service_(std::move(config)),
        consumer_(
            open_kafka(first_.service.kafka, [this](const std::string& event, const Ack& done) {
              service_.on_commit_event(location_in_event(event), Trigger::kafka, done);
            })) {
    server_.start(service_);
  }
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  /// The consumer goes before the service, whose leftover acks must not count as synced.
  ~Daemon() {
    service_.drain();
    consumer_.reset();
    server_.stop();
  }

  [[nodiscard]] const std::string& url() const { return server_.url(); }
  [[nodiscard]] std::chrono::milliseconds drain_timeout() const { return drain_timeout_; }

  void reload(const Hooks& hooks) {
    try {
      apply(hooks.reload());
      spdlog::info("Reloaded the config.");
    } catch (const std::exception& error) {
      spdlog::error("The old config stays: {}", error.what());
      service_.note_config_error(error.what());
    }
  }

 private:
  void apply(config::Config config) {
    const config::Process next = config.process;
    config::HttpSettings http = next.service.http;
    // The token is judged by the address that is really in use.
    http.listen = first_.service.http.listen;
    auto access = std::make_shared<Access>(http);
    if (http.certificate_file.empty() != first_.service.http.certificate_file.empty()) {
      throw ConfigError("TLS can't be turned on or off by a reload. Restart the service.");
    }
    service_.configure(std::move(config));
    server_.set_access(std::move(access));
    drain_timeout_ = next.service.drain_timeout;
    if (next.service.http.listen != http.listen || next.parallel != first_.parallel ||
        next.service.kafka != first_.service.kafka || next.log_level != first_.log_level ||
        next.json_log != first_.json_log || next.stores.parallel != first_.stores.parallel ||
        next.stores.retry_time != first_.stores.retry_time || next.audit_log != first_.audit_log ||
        next.service.webhook_url != first_.service.webhook_url) {
      spdlog::warn(
          "A change of listen, parallel, Kafka, the webhook, the stores or the logs takes a "
          "restart.");
    }
  }

  config::Process first_;
  std::chrono::milliseconds drain_timeout_;
  HttpServer server_;
  Service service_;
  std::unique_ptr<kafka::Consumer> consumer_;
};

}  // namespace

void serve(config::Config config, const Hooks& hooks) {
  const Signals signals;
  auto daemon = std::make_unique<Daemon>(std::move(config));
  hooks.listening(daemon->url());
  while (signals.wait() == SIGHUP) {
    daemon->reload(hooks);
  }

  spdlog::info("Stopping when the work in hand is done.");
  const Clock::time_point deadline = Clock::now() + daemon->drain_timeout();
  const std::future<void> stopped = std::async(std::launch::async, [&] { daemon.reset(); });
  while (stopped.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
    // A catalog call can't be interrupted, and a run that is killed is healed by the next.
    if (Clock::now() >= deadline || signals.has_stop()) {
      spdlog::error("Stopped with work in hand, which the next start will finish.");
      std::_Exit(EXIT_FAILURE);
    }
  }
}

}  // namespace metasync::service
