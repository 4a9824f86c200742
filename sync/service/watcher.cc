#include "service/watcher.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace metasync::service {
namespace {

/// A look at the timeline now might find the completed file half written.
bool is_unfinished(std::string_view name) {
  return name.starts_with('.') || name.ends_with(".requested") || name.ends_with(".inflight") ||
         name.ends_with(".tmp");
}

}  // namespace

Watcher::Watcher(std::function<void(const std::string&)> changed)
    : changed_(std::move(changed)),
      inotify_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)),
      stop_(eventfd(0, EFD_CLOEXEC)) {
  if (inotify_ >= 0 && stop_ >= 0) {
    reader_ = std::jthread(&Watcher::read_until_stopped, this);
  }
}

Watcher::~Watcher() {
  if (reader_.joinable()) {
    eventfd_write(stop_, 1);
    reader_.join();
  }
  close(inotify_);
  close(stop_);
}

bool Watcher::watch(const std::string& table, const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  const int watch = inotify_add_watch(inotify_, folder.c_str(),
                                      IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE | IN_ONLYDIR);
  if (watch < 0 && (errno == ENOSPC || inotify_ < 0) && !std::exchange(has_warned_, true)) {
    spdlog::warn(
        "inotify has run out, so some tables are only polled. To watch them all, raise "
        "fs.inotify.max_user_{}.",
        inotify_ < 0 ? "instances" : "watches");
  }
  if (const auto old = watches_.find(table); old != watches_.end() && old->second != watch) {
    drop_watch(table);
  }
  if (watch >= 0) {
    watches_[table] = watch;
    tables_[watch].insert(table);
  }
  return watch >= 0;
}

void Watcher::forget(const std::string& table) {
  const std::scoped_lock lock(mutex_);
  drop_watch(table);
}

void Watcher::drop_watch(const std::string& table) {
  if (const auto old = watches_.extract(table)) {
    std::set<std::string>& sharers = tables_[old.mapped()];
    sharers.erase(table);
    if (sharers.empty()) {
      tables_.erase(old.mapped());
      inotify_rm_watch(inotify_, old.mapped());
    }
  }
}

void Watcher::handle(const inotify_event& event) {
  const std::scoped_lock lock(mutex_);
  if ((event.mask & IN_Q_OVERFLOW) != 0) {
    for (const auto& [table, watch] : watches_) {
      changed_(table);
    }
  } else if (const auto found = tables_.find(event.wd);
             found != tables_.end() && (event.len == 0 || !is_unfinished(event.name))) {
    std::ranges::for_each(found->second, changed_);
  }
}

void Watcher::read_until_stopped() {
  std::array sources{pollfd{.fd = stop_, .events = POLLIN},
                     pollfd{.fd = inotify_, .events = POLLIN}};
  alignas(inotify_event) std::array<char, 16384> buffer{};
  while (poll(sources.data(), sources.size(), -1) < 0 || sources[0].revents == 0) {
    const ssize_t size = read(inotify_, buffer.data(), buffer.size());
    for (std::size_t at = 0; std::cmp_less(at, size);) {
      const auto& event = *reinterpret_cast<const inotify_event*>(buffer.data() + at);
      handle(event);
      at += sizeof(inotify_event) + event.len;
    }
  }
}

}  // namespace metasync::service
