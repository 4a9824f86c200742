#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/location.h"

namespace metasync::lake {

using FileTime = std::chrono::sys_time<std::chrono::milliseconds>;

struct Entry {
  std::string name;
  bool is_folder = false;
  std::uint64_t size = 0;  // This and `modified` are set for files in a detailed listing.
  FileTime modified;
};

enum class Listing : std::uint8_t { names, detailed };

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

/// Read-only access to one folder of a lake. Paths are relative to it; "" is the folder itself.
/// Safe to share between threads.
class Storage {
 public:
  /// `read` should leave this much spare capacity, which saves the JSON parser a copy.
  static constexpr std::size_t kReadPadding = 64;

  virtual ~Storage() = default;

  /// The folder's direct children in byte order, or nullopt if it does not exist.
  /// A denied or cut-off listing throws LakeError: a short list would look like deleted partitions.
  [[nodiscard]] virtual std::optional<std::vector<Entry>> list(std::string_view folder,
                                                               Listing listing) const = 0;

  /// The bytes of `range` that the file has, or nullopt if it does not exist. Throws LakeError.
  [[nodiscard]] virtual std::optional<std::string> read(std::string_view file,
                                                        ByteRange range) const = 0;
};

/// The storage for `root`, chosen by its scheme. Throws ConfigError for an unsupported scheme.
[[nodiscard]] std::shared_ptr<const Storage> open_storage(const Location& root);

}  // namespace metasync::lake
