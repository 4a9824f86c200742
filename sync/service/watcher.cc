#include "service/watcher.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <utility>

#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "metasync/source/formats.h"

namespace metasync::service {
namespace {

using enum source::TableFormat;

/// A look at the timeline too early might find the completed file half written.
bool may_change_table(const inotify_event& event) {
  if (event.len == 0) {
    return true;  // The folder itself has gone.
  }
  const std::string_view name = static_cast<const char*>(event.name);
  // delta-rs makes a commit as a link to a finished file.
  if ((event.mask & IN_CREATE) != 0 && (event.mask & IN_ISDIR) == 0 && !name.ends_with(".json")) {
    return false;
  }
  constexpr auto kOthers =
      std::to_array<std::string_view>({".requested", ".inflight", ".tmp", ".parquet", ".crc"});
  return name == source::metadata_folder(hudi) ||
         !(name.starts_with('.') ||
           std::ranges::any_of(kOthers, [&](std::string_view end) { return name.ends_with(end); }));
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

int Watcher::add_watch(const std::string& folder) {
  const int watch = inotify_add_watch(
      inotify_, folder.c_str(),
      IN_CLOSE_WRITE | IN_CREATE | IN_MOVED_TO | IN_DELETE | IN_MOVE_SELF | IN_ONLYDIR);
  if (watch < 0 && (errno == ENOSPC || inotify_ < 0) && !std::exchange(has_warned_, true)) {
    spdlog::warn(
        "inotify has run out, so some tables are only polled. To watch them all, raise "
        "fs.inotify.max_user_{}.",
        inotify_ < 0 ? "instances" : "watches");
    errno = ENOSPC;
  }
  return watch;
}

bool Watcher::watch(const std::string& table, const std::string& base_path,
                    const std::string& timeline_folder) {
  const std::filesystem::path base(base_path);
  const std::scoped_lock lock(mutex_);
  const int timeline = timeline_folder.empty() ? -1 : add_watch(base / timeline_folder);
  std::set<int> watches{timeline};
  // From the inside out until one exists, and back in, since the next may just have been made.
  const std::array folders{base / source::metadata_folder(hudi), base, base.parent_path()};
  std::size_t at = 0;
  int watch = add_watch(folders.front());
  while (watch < 0 && errno == ENOENT && at + 1 < folders.size()) {
    watch = add_watch(folders.at(++at));
  }
  watches.insert(watch);
  while (at > 0) {
    watches.insert(add_watch(folders.at(--at)));
  }
  if (timeline < 0) {
    watches.insert(add_watch(base / source::metadata_folder(delta)));
  }
  watches.erase(-1);
  set_watches(table, std::move(watches));
  return timeline >= 0;
}

void Watcher::forget(const std::string& table) {
  const std::scoped_lock lock(mutex_);
  set_watches(table, {});
}

void Watcher::set_watches(const std::string& table, std::set<int> watches) {
  for (const int watch : watches) {
    tables_[watch].insert(table);
  }
  for (const int old : watches_[table]) {
    if (!watches.contains(old) && tables_[old].erase(table) > 0 && tables_[old].empty()) {
      tables_.erase(old);
      inotify_rm_watch(inotify_, old);
    }
  }
  if (watches.empty()) {
    watches_.erase(table);
  } else {
    watches_[table] = std::move(watches);
  }
}

void Watcher::handle(const inotify_event& event) {
  const std::scoped_lock lock(mutex_);
  if ((event.mask & IN_Q_OVERFLOW) != 0) {
    for (const auto& [table, watches] : watches_) {
      changed_(table);
    }
  } else if (const auto found = tables_.find(event.wd);
             found != tables_.end() && may_change_table(event)) {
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
