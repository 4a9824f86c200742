#include "service/work_queue.h"

#include <algorithm>
#include <array>
#include <utility>

namespace metasync::service {

Clock::time_point deadline_of(Trigger trigger) {
  const std::chrono::minutes patience(trigger == Trigger::verify ? 10 : 1);
  return is_event(trigger) ? Clock::now() : Clock::now() + patience;
}

std::string_view to_string(Trigger trigger) {
  constexpr std::array<std::string_view, 9> kNames{
      "request", "callback", "kafka", "inotify", "catalog", "retry", "config", "poll", "verify"};
  return kNames.at(std::to_underlying(trigger));
}

void WorkQueue::merge(const std::string& table, Trigger trigger, Ack ack) {
  Slot& slot = slots_[table];
  const Clock::time_point deadline = deadline_of(trigger);
  if (slot.waiting) {
    ready_.erase({slot.deadline, table});
    slot.deadline = std::min(slot.deadline, deadline);
  } else {
    slot.waiting = WorkItem{.table = table, .trigger = trigger};
    slot.deadline = deadline;
  }
  WorkItem& item = *slot.waiting;
  item.trigger = std::min(item.trigger, trigger);
  item.verifies |= trigger == Trigger::verify;
  if (trigger != Trigger::verify && !item.asked_at) {
    item.asked_at = std::chrono::system_clock::now();
  }
  if (ack) {
    item.acks.push_back(std::move(ack));
  }
  if (!slot.is_running) {
    ready_.emplace(slot.deadline, table);
  }
}

void WorkQueue::add(const std::string& table, Trigger trigger, Ack ack, Permit permit) {
  const std::scoped_lock lock(mutex_);
  if (!last_timer_) {
    merge(table, trigger, std::move(ack));
    if (permit) {
      slots_.at(table).waiting->permit.swap(permit);
    }
    changed_.notify_one();
  } else if (ack) {
    held_acks_.push_back(std::move(ack));
  }
}

bool WorkQueue::may_fire(Trigger trigger, Clock::time_point time) const {
  return !last_timer_ || (is_event(trigger) && time <= *last_timer_);
}

void WorkQueue::drop_timer(const std::string& table, Trigger trigger) {
  if (const auto timer = timer_times_.extract({table, trigger})) {
    timers_.erase({timer.mapped(), table, trigger});
  }
}

void WorkQueue::add_at(const std::string& table, Trigger trigger, Clock::time_point time) {
  const std::scoped_lock lock(mutex_);
  drop_timer(table, trigger);
  if (!may_fire(trigger, time)) {
    return;
  }
  timer_times_[{table, trigger}] = time;
  if (const auto timer = timers_.emplace(time, table, trigger).first; timer == timers_.begin()) {
    changed_.notify_all();
  }
}

void WorkQueue::cancel(const std::string& table, Trigger trigger) {
  const std::scoped_lock lock(mutex_);
  drop_timer(table, trigger);
  if (last_timer_) {
    changed_.notify_all();
  }
}

void WorkQueue::fire_timers() {
  const Clock::time_point now = Clock::now();
  while (!timers_.empty() && std::get<0>(*timers_.begin()) <= now) {
    const auto [time, table, trigger] = timers_.extract(timers_.begin()).value();
    timer_times_.erase({table, trigger});
    merge(table, trigger, {});
  }
}

std::optional<WorkItem> WorkQueue::take() {
  std::unique_lock lock(mutex_);
  while (true) {
    fire_timers();
    if (!ready_.empty()) {
      Slot& slot = slots_.at(ready_.extract(ready_.begin()).value().second);
      WorkItem item = *std::exchange(slot.waiting, std::nullopt);
      if (last_timer_ && !is_event(item.trigger)) {
        held_acks_.append_range(item.acks);
        held_acks_.push_back(std::move(item.permit));
        continue;
      }
      slot.is_running = true;
      if (!ready_.empty()) {
        changed_.notify_one();
      }
      return item;
    }
    if (last_timer_ && timers_.empty()) {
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
  if (slot.waiting) {
    ready_.emplace(slot.deadline, table);
    changed_.notify_one();
  } else {
    slots_.erase(table);
  }
}

void WorkQueue::close(std::chrono::milliseconds wait) {
  const std::scoped_lock lock(mutex_);
  last_timer_ = Clock::now() + wait;
  for (const auto& [timer, time] : auto(timer_times_)) {
    if (!may_fire(timer.second, time)) {
      drop_timer(timer.first, timer.second);
    }
  }
  changed_.notify_all();
}

bool WorkQueue::is_closed() const {
  const std::scoped_lock lock(mutex_);
  return last_timer_.has_value();
}

std::optional<Time> WorkQueue::waiting_since(const std::string& table) const {
  const std::scoped_lock lock(mutex_);
  const auto slot = slots_.find(table);
  return slot != slots_.end() && slot->second.waiting ? slot->second.waiting->asked_at
                                                      : std::nullopt;
}

std::map<std::string, Time> WorkQueue::waiting_since_before(Time time) const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, Time> tables;
  for (const auto& [table, slot] : slots_) {
    if (slot.waiting && slot.waiting->asked_at.value_or(time) < time) {
      tables.emplace(table, *slot.waiting->asked_at);
    }
  }
  return tables;
}

std::size_t WorkQueue::length() const {
  const std::scoped_lock lock(mutex_);
  return ready_.size();
}

}  // namespace metasync::service
