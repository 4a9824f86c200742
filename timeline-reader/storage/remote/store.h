#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "metasync/lake/storage.h"
#include "storage/remote/client.h"

namespace metasync::lake {

/// One bucket, container or HDFS, which all its tables share. Safe to share between threads.
class Store {
 public:
  /// The process's one store of that kind and name. It has `settings` if it is new.
  [[nodiscard]] static Store& of(Connect connect, const std::string& authority,
                                 const StoreSettings& settings);
  /// Lets go of their clients, which may log out.
  static void close_all();

  Store(Connect connect, std::string authority, StoreSettings settings);

  [[nodiscard]] std::size_t parallel() const { return settings_.parallel; }

  /// Made on first use. Throws ConfigError or LakeError.
  [[nodiscard]] std::shared_ptr<const Client> client();

  /// If the credentials are refused, they are looked up afresh and `work` runs once more. Throws
  /// LakeError. `doing` is as for Failure::raise.
  void call(std::string_view doing, const std::function<void(const Client&)>& work);

 private:
  [[nodiscard]] std::shared_ptr<const Client> make_client() const;
  /// A client that is newer than `refused`, or null.
  [[nodiscard]] std::shared_ptr<const Client> renew(const std::shared_ptr<const Client>& refused);

  Connect connect_;
  std::string authority_;
  StoreSettings settings_;

  std::mutex mutex_;
  std::shared_ptr<const Client> client_;
  std::optional<std::chrono::steady_clock::time_point> renewed_;
};

/// The folder `root` of a store. Throws as Store::client does.
[[nodiscard]] std::shared_ptr<const Storage> storage_in(Store& store, const Location& root);

}  // namespace metasync::lake
