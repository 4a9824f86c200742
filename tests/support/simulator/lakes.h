#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "metasync/lake/storage.h"
#include "support/lake/file_system.h"

namespace metasync::simulator {

/// The folders that one history's table lives in. They are removed with this object.
class Lakes {
 public:
  /// They go below `root` on the local disk or, if that is empty, in memory.
  explicit Lakes(std::filesystem::path root) : root_(std::move(root)) {}
  Lakes(const Lakes&) = delete;
  Lakes& operator=(const Lakes&) = delete;
  ~Lakes();

  /// A new, empty one.
  writer::FileSystem& add();
  [[nodiscard]] writer::FileSystem& latest() const { return *folders_.back(); }
  /// For Environment::open_storage.
  [[nodiscard]] std::shared_ptr<const lake::Storage> open(const Location& location) const;

 private:
  std::filesystem::path root_;
  std::vector<std::unique_ptr<writer::FileSystem>> folders_;
};

}  // namespace metasync::simulator
