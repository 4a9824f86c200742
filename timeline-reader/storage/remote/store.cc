#include "storage/remote/store.h"

#include <list>

#include "storage/remote/failure.h"

namespace metasync::lake {
namespace {

/// A folder that is denied for good must not make a client, and so a login, for each request.
constexpr std::chrono::seconds kBetweenRenewals(10);

struct Stores {
  std::mutex mutex;
  std::list<Store> all;
};

Stores& known_stores() {
  // Never destroyed: at exit, the libraries and the Java machine under them may have gone first.
  static Stores& stores = *new Stores;
  return stores;
}

}  // namespace

void Store::close_all() {
  const std::scoped_lock lock(known_stores().mutex);
  for (Store& store : known_stores().all) {
    const std::scoped_lock own_lock(store.mutex_);
    store.client_.reset();
  }
}

Store& Store::of(Connect connect, const std::string& authority, const StoreSettings& settings) {
  Stores& stores = known_stores();
  const std::scoped_lock lock(stores.mutex);
  for (Store& store : stores.all) {
    if (store.connect_ == connect && store.authority_ == authority) {
      return store;
    }
  }
  return stores.all.emplace_back(connect, authority, settings);
}

Store::Store(Connect connect, std::string authority, StoreSettings settings)
    : connect_(connect), authority_(std::move(authority)), settings_(std::move(settings)) {}

std::shared_ptr<const Client> Store::make_client() const {
  return connect_({authority_, settings_, settings_.hadoop()});
}

std::shared_ptr<const Client> Store::client() {
  const std::scoped_lock lock(mutex_);
  if (!client_) {
    client_ = make_client();
  }
  return client_;
}

std::shared_ptr<const Client> Store::renew(const std::shared_ptr<const Client>& refused) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (client_ == refused && refused->is_renewable() &&
      (!renewed_ || now - *renewed_ >= kBetweenRenewals)) {
    renewed_ = now;
    client_ = make_client();
  }
  return client_ == refused ? nullptr : client_;
}

void Store::call(std::string_view doing, const std::function<void(const Client&)>& work) {
  std::shared_ptr<const Client> used = client();
  for (bool is_first = true;; is_first = false) {
    try {
      work(*used);
      return;
    } catch (const Failure& failure) {
      // A refusal with no text has an unknown cause.
      const bool is_refused = failure.cause() == Cause::expired ||
                              failure.cause() == Cause::denied || failure.cause() == Cause::unknown;
      std::shared_ptr<const Client> newer = is_first && is_refused ? renew(used) : nullptr;
      if (!newer) {
        failure.raise(doing, used->access());
      }
      used = std::move(newer);
    }
  }
}

}  // namespace metasync::lake
