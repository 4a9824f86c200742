#pragma once

#include <memory>
#include <mutex>

#include "metasync/catalog/operations.h"
#include "service/timing.h"

namespace metasync::service {

/// For how long a catalog has had calls under way and has ended none. Safe to share between
/// threads.
class Silence {
 public:
  void begin_call();
  void end_call();
  [[nodiscard]] Clock::duration length() const;

 private:
  mutable std::mutex mutex_;
  int calls_ = 0;
  Clock::time_point since_;
};

/// The connection, with each of its calls told to `silence`.
[[nodiscard]] std::unique_ptr<catalog::MetaSyncOperations> watched(
    std::unique_ptr<catalog::MetaSyncOperations> connection, std::shared_ptr<Silence> silence);

}  // namespace metasync::service
