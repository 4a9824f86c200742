#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include <sys/inotify.h>

namespace metasync::service {

/// Watches local timelines with inotify. Safe to share between threads.
class Watcher {
 public:
  /// `changed` is called, on a thread of the watcher's, when a table's instant may have completed.
  explicit Watcher(std::function<void(const std::string& table)> changed);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  /// Returns whether it is watched now. It is cheap to repeat, which follows a folder made anew.
  bool watch(const std::string& table, const std::string& folder);
  void forget(const std::string& table);

 private:
  void drop_watch(const std::string& table);
  void handle(const inotify_event& event);
  void read_until_stopped();

  std::function<void(const std::string&)> changed_;
  int inotify_;
  int stop_;
  std::mutex mutex_;
  std::map<std::string, int> watches_;
  std::map<int, std::set<std::string>> tables_;
  bool has_warned_ = false;
  std::jthread reader_;
};

}  // namespace metasync::service
