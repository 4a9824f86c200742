#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include <sys/inotify.h>

namespace metasync::service {

/// Watches local tables with inotify. Safe to share between threads.
class Watcher {
 public:
  /// `changed` is called, on a thread of the watcher's, when a table may have changed.
  explicit Watcher(std::function<void(const std::string& table)> changed);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  /// Watches the table's timeline, if `timeline_folder` is not empty, and its properties. While
  /// there is no .hoodie, it watches the folder where that would appear. Returns whether the
  /// timeline is watched now. It is cheap to repeat, which follows a folder made anew.
  bool watch(const std::string& table, const std::string& base_path,
             const std::string& timeline_folder);
  void forget(const std::string& table);

 private:
  /// Negative if it can't, with the cause in errno.
  int add_watch(const std::string& folder);
  void set_watches(const std::string& table, std::set<int> watches);
  void handle(const inotify_event& event);
  void read_until_stopped();

  std::function<void(const std::string&)> changed_;
  int inotify_;
  int stop_;
  std::mutex mutex_;
  std::map<std::string, std::set<int>> watches_;
  std::map<int, std::set<std::string>> tables_;
  bool has_warned_ = false;
  std::jthread reader_;
};

}  // namespace metasync::service
