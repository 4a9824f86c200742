#include "service/work_queue.h"

#include <algorithm>
#include <array>
#include <utility>

namespace metasync::service {
namespace {

bool is_hint(Trigger trigger) { return trigger <= Trigger::inotify; }

/// For how long later tasks that are more urgent go first.
std::chrono::minutes patience(Trigger trigger) {
  if (is_hint(trigger)) {
    return {};
  }
  return std::chrono::minutes(trigger == Trigger::verify ? 10 : 1);
}

}  // namespace

std::string_view to_string(Trigger trigger) {
  constexpr std::array<std::string_view, 7> kNames{"callback", "kafka", "inotify", "retry",
                                                   "config",   "poll",  "verify"};
  return kNames.at(std::to_underlying(trigger));
}

void WorkQueue::merge(const std::string& table, Trigger trigger, Receipt receipt) {
  Slot& slot = slots_[table];
  const Clock::time_point deadline = Clock::now() + patience(trigger);
  if (slot.waiting) {
    ready_.erase({slot.deadline, table});
    slot.deadline = std::min(slot.deadline, deadline);
  } else {
    slot.waiting = Task{.table = table, .trigger = trigger};
    slot.deadline = deadline;
  }
  Task& task = *slot.waiting;
  task.trigger = std::min(task.trigger, trigger);
  if (trigger == Trigger::verify && !std::exchange(task.verifies, true)) {
    ++verifying_;
  }
  if (trigger != Trigger::verify && !task.asked_at) {
    task.asked_at = std::chrono::system_clock::now();
  }
  if (receipt) {
    task.receipts.push_back(std::move(receipt));
  }
  if (!slot.is_running) {
    ready_.emplace(slot.deadline, table);
  }
}

void WorkQueue::add(const std::string& table, Trigger trigger, Receipt receipt) {
  const std::scoped_lock lock(mutex_);
  if (!is_closed_) {
    merge(table, trigger, std::move(receipt));
    changed_.notify_one();
  } else if (receipt) {
    unanswered_.push_back(std::move(receipt));
  }
}

void WorkQueue::add_at(const std::string& table, Trigger trigger, Clock::time_point time) {
  const std::scoped_lock lock(mutex_);
  Clock::time_point& current = timer_times_[{table, trigger}];
  timers_.erase({current, table, trigger});
  current = time;
  if (const auto timer = timers_.emplace(time, table, trigger).first; timer == timers_.begin()) {
    changed_.notify_all();
  }
}

void WorkQueue::fire_timers() {
  const Clock::time_point now = Clock::now();
  while (!timers_.empty() && std::get<0>(*timers_.begin()) <= now) {
    const auto [time, table, trigger] = timers_.extract(timers_.begin()).value();
    timer_times_.erase({table, trigger});
    if (trigger == Trigger::verify) {
      awaiting_verify_.push_back(table);
    } else {
      merge(table, trigger, {});
    }
  }
  for (; !awaiting_verify_.empty() && verifying_ < most_verifying_; awaiting_verify_.pop_front()) {
    merge(awaiting_verify_.front(), Trigger::verify, {});
  }
}

std::optional<Task> WorkQueue::take() {
  std::unique_lock lock(mutex_);
  while (true) {
    if (!is_closed_) {
      fire_timers();
    }
    if (!ready_.empty()) {
      Slot& slot = slots_.at(ready_.extract(ready_.begin()).value().second);
      Task task = *std::exchange(slot.waiting, std::nullopt);
      if (is_closed_ && !is_hint(task.trigger)) {
        unanswered_.append_range(task.receipts);
        continue;
      }
      slot.is_running = true;
      slot.is_verifying = task.verifies;
      task.verifies = task.verifies && !is_closed_;
      if (!ready_.empty()) {
        changed_.notify_one();
      }
      return task;
    }
    if (is_closed_) {
      return std::nullopt;
    }
    if (timers_.empty()) {
      changed_.wait(lock);
    } else {
      // A copy, since the timer may be gone by the time that the wait ends.
      const Clock::time_point next = std::get<0>(*timers_.begin());
      changed_.wait_until(lock, next);
    }
  }
}

void WorkQueue::finish(const std::string& table) {
  const std::scoped_lock lock(mutex_);
  Slot& slot = slots_.at(table);
  slot.is_running = false;
  verifying_ -= slot.is_verifying ? 1 : 0;
  if (slot.waiting) {
    ready_.emplace(slot.deadline, table);
    changed_.notify_one();
  } else {
    slots_.erase(table);
  }
}

void WorkQueue::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

std::optional<Time> WorkQueue::waiting_since(const std::string& table) const {
  const std::scoped_lock lock(mutex_);
  const auto slot = slots_.find(table);
  return slot != slots_.end() && slot->second.waiting ? slot->second.waiting->asked_at
                                                      : std::nullopt;
}

std::size_t WorkQueue::length() const {
  const std::scoped_lock lock(mutex_);
  return ready_.size();
}

}  // namespace metasync::service
