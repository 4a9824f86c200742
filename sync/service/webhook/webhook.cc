#include "service/webhook/webhook.h"

#include <utility>

#include <spdlog/spdlog.h>

#include "metasync/module.h"
#include "service/timing.h"

namespace metasync::service {
namespace {

constexpr std::size_t kMostWaiting = 1000;
constexpr int kAttempts = 3;
constexpr std::chrono::seconds kLongestPause(5);
constexpr std::chrono::seconds kTimeToFinish(2);

}  // namespace

Webhook::Webhook(std::string url, std::function<void()> on_loss)
    : url_(std::move(url)), on_loss_(std::move(on_loss)) {
  if (is_on()) {
    post_ = &module_function<webhook::Post>("webhook", webhook::kPostSymbol);
    poster_ = std::jthread(std::bind_front(&Webhook::post_until_stopped, this));
  }
}

void Webhook::post(std::string body) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() == kMostWaiting) {
    waiting_.pop_front();
    on_loss_();
  }
  waiting_.push_back(std::move(body));
  changed_.notify_one();
}

std::string Webhook::deliver(const std::string& body, const std::stop_token& stop) {
  std::string failure;
  for (int attempt = 1;; ++attempt) {
    post_(url_, body, failure);
    if (failure.empty() || attempt == kAttempts) {
      return failure;
    }
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, stop, backoff(attempt, kLongestPause),
                          [&] { return stop.stop_requested(); })) {
      return failure;
    }
  }
}

void Webhook::post_until_stopped(const std::stop_token& stop) {
  std::string last_failure;
  Clock::time_point end = Clock::time_point::max();
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
    if (stop.stop_requested()) {
      end = std::min(end, Clock::now() + kTimeToFinish);
      if (!last_failure.empty() || Clock::now() > end) {
        spdlog::warn("The service stops with webhook messages unsent.");
        return;
      }
    }
    const std::string body = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    const std::string failure = deliver(body, stop);
    if (!failure.empty()) {
      on_loss_();
      spdlog::log(failure == last_failure ? spdlog::level::debug : spdlog::level::warn,
                  "A webhook message is lost: {}. Check --webhook-url and its receiver.", failure);
    }
    last_failure = failure;
    lock.lock();
  }
}

}  // namespace metasync::service
