#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "service/webhook/module.h"

namespace metasync::service {

/// Posts messages in order, on a thread of its own, so that nobody waits for the receiver. Each is
/// tried three times. Safe to share between threads.
class Webhook {
 public:
  /// With an empty `url` it is off. `on_loss` is called for each message that is given up.
  /// Throws Error.
  Webhook(std::string url, std::function<void()> on_loss);

  [[nodiscard]] bool is_on() const { return !url_.empty(); }
  /// If too many wait, the oldest is given up.
  void post(std::string body);

 private:
  /// Why it failed, or "".
  std::string deliver(const std::string& body, const std::stop_token& stop);
  void post_until_stopped(const std::stop_token& stop);

  std::string url_;
  std::function<void()> on_loss_;
  webhook::Post* post_ = nullptr;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::string> waiting_;
  std::jthread poster_;
};

}  // namespace metasync::service
