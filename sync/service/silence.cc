#include "service/silence.h"

#include <utility>

#include <boost/scope/scope_exit.hpp>

#include "metasync/catalog/forwarding.h"

namespace metasync::service {
namespace {

class WatchedConnection final : public catalog::Forwarding {
 public:
  WatchedConnection(std::unique_ptr<MetaSyncOperations> connection,
                    std::shared_ptr<Silence> silence)
      : Forwarding(*connection), connection_(std::move(connection)), silence_(std::move(silence)) {}

 protected:
  void around(const Primitive& /*primitive*/, const std::function<void()>& make) override {
    silence_->begin_call();
    const boost::scope::scope_exit end([&] { silence_->end_call(); });
    make();
  }

 private:
  std::unique_ptr<MetaSyncOperations> connection_;
  std::shared_ptr<Silence> silence_;
};

}  // namespace

void Silence::begin_call() {
  const std::scoped_lock lock(mutex_);
  if (calls_++ == 0) {
    since_ = Clock::now();
  }
}

void Silence::end_call() {
  const std::scoped_lock lock(mutex_);
  --calls_;
  since_ = Clock::now();
}

Clock::duration Silence::length() const {
  const std::scoped_lock lock(mutex_);
  return calls_ == 0 ? Clock::duration() : Clock::now() - since_;
}

std::unique_ptr<catalog::MetaSyncOperations> watched(
    std::unique_ptr<catalog::MetaSyncOperations> connection, std::shared_ptr<Silence> silence) {
  return std::make_unique<WatchedConnection>(std::move(connection), std::move(silence));
}

}  // namespace metasync::service
