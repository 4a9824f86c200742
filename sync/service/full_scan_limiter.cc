#include "service/full_scan_limiter.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "metasync/errors.h"

namespace metasync::service {

FullScanLimiter::FullScanLimiter(std::size_t workers)
    : most_large_(std::max<std::size_t>(1, workers / 2)),
      most_(std::max<std::size_t>(2, workers) - 1) {}

bool FullScanLimiter::has_room_for(TableSize size) const {
  return running_ < most_ && (size != TableSize::large || large_ < most_large_);
}

Permit FullScanLimiter::issue(const std::string& key, TableSize size) {
  ++running_;
  large_ += size == TableSize::large ? 1 : 0;
  Permit permit(this, [key, size](FullScanLimiter* self) { self->release(key, size); });
  permits_[key] = permit;
  return permit;
}

Permit FullScanLimiter::ask(const std::string& key, TableSize size, Clock::time_point deadline,
                            OnPermit on_permit) {
  const std::scoped_lock lock(mutex_);
  if (const auto held = permits_.find(key); held != permits_.end()) {
    if (Permit permit = held->second.lock()) {
      return permit;
    }
  }
  if (const auto old = std::ranges::find(waiters_, key, &Waiter::key); old != waiters_.end()) {
    deadline = std::min(deadline, old->deadline);
    waiters_.erase(old);
  }
  if (size == TableSize::small) {
    return std::make_shared<bool>();
  }
  if (is_closed_ || has_room_for(size)) {
    return issue(key, size);
  }
  waiters_.insert(std::ranges::upper_bound(waiters_, deadline, {}, &Waiter::deadline),
                  {key, size, deadline, std::move(on_permit)});
  return nullptr;
}

void FullScanLimiter::release(const std::string& key, TableSize size) {
  std::vector<std::pair<OnPermit, Permit>> admitted;
  {
    const std::scoped_lock lock(mutex_);
    --running_;
    large_ -= size == TableSize::large ? 1 : 0;
    if (const auto held = permits_.find(key); held != permits_.end() && held->second.expired()) {
      permits_.erase(held);
    }
    for (auto waiter = waiters_.begin(); waiter != waiters_.end() && running_ < most_;) {
      if (has_room_for(waiter->size)) {
        admitted.emplace_back(std::move(waiter->on_permit), issue(waiter->key, waiter->size));
        waiter = waiters_.erase(waiter);
      } else {
        ++waiter;
      }
    }
  }
  for (auto& [on_permit, permit] : admitted) {
    on_permit(std::move(permit));
  }
}

Permit FullScanLimiter::ask_to_list(const std::string& catalog, const std::string& key,
                                    std::function<void()> wake) {
  const std::scoped_lock lock(mutex_);
  if (is_closed_) {
    return std::make_shared<bool>();
  }
  const auto [listing, is_new] = listings_.try_emplace(catalog);
  if (!is_new) {
    listing->second[key] = std::move(wake);
    return nullptr;
  }
  ++running_;
  return {this, [catalog](FullScanLimiter* self) { self->end_listing(catalog); }};
}

void FullScanLimiter::end_listing(const std::string& catalog) {
  std::unique_lock lock(mutex_);
  const Wakers wakers = std::move(listings_[catalog]);
  listings_.erase(catalog);
  lock.unlock();
  for (const auto& [key, wake] : wakers) {
    wake();
  }
  release("", TableSize::medium);
}

void FullScanLimiter::close() {
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  const std::list<Waiter> waiters = std::exchange(waiters_, {});
  const std::map<std::string, Wakers> listings = std::exchange(listings_, {});
  lock.unlock();
  for (const Waiter& waiter : waiters) {
    waiter.on_permit(nullptr);
  }
  for (const auto& [key, wake] : listings | std::views::values | std::views::join) {
    wake();
  }
}

TableSize size_of(const source::Source& table) try {
  constexpr std::size_t kMostWhenSmall = 100;
  constexpr std::size_t kMostWhenMedium = 1000;
  const std::size_t partitions = table.estimate_partitions(kMostWhenMedium);
  if (partitions > kMostWhenMedium) {
    return TableSize::large;
  }
  return partitions > kMostWhenSmall ? TableSize::medium : TableSize::small;
} catch (const LakeError&) {
  return TableSize::small;
}

}  // namespace metasync::service
