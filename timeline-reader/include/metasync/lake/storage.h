#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/location.h"

namespace metasync::lake {

using FileTime = std::chrono::sys_time<std::chrono::milliseconds>;

struct FileStatus {
  std::string name;
  bool is_folder = false;
  std::uint64_t size = 0;  // This and `modified` are set for files in a detailed listing.
  FileTime modified;
};

enum class Listing : std::uint8_t {
  names,
  detailed,
  files,  // Detailed, and free to leave out the folders where they cost more.
};

/// Listings of names, by the folder's path.
using Tree = std::map<std::string, std::vector<FileStatus>, std::less<>>;

/// One reply's part of a flat listing.
struct FlatPage {
  std::vector<std::string> paths;  // Relative to the folder that is listed, in byte order.
  bool is_last = true;
};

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
  [[nodiscard]] virtual std::optional<std::vector<FileStatus>> list(std::string_view folder,
                                                                    Listing listing) const = 0;

  /// The bytes of `range` that the file has, or nullopt if it does not exist. Throws LakeError.
  [[nodiscard]] virtual std::optional<std::string> read(std::string_view file,
                                                        ByteRange range) const = 0;

  /// For a walk: the listing of `folder`, and of any folders below it that come cheaply with it.
  /// Empty if it does not exist. Fails as `list` does.
  [[nodiscard]] virtual Tree list_ahead(const std::string& folder) const {
    Tree tree;
    if (auto entries = list(folder, Listing::names)) {
      tree.emplace(folder, *std::move(entries));
    }
    return tree;
  }

  /// The folder's own files whose names come after `after`, as Listing::files gives them. Empty if
  /// it does not exist. Fails as `list` does.
  [[nodiscard]] virtual std::vector<FileStatus> list_after(std::string_view folder,
                                                           std::string_view after) const {
    std::vector<FileStatus> files =
        list(folder, Listing::files).value_or(std::vector<FileStatus>());
    std::erase_if(files, [&](const auto& file) { return file.is_folder || file.name <= after; });
    return files;
  }

  /// Whether a hundred calls of `status` cost less than one listing of a large folder.
  [[nodiscard]] virtual bool has_cheap_status() const { return false; }

  /// Only if `has_cheap_status`: the file's size and time, or nullopt if it does not exist.
  [[nodiscard]] virtual std::optional<FileStatus> status(std::string_view /*file*/) const {
    return std::nullopt;
  }

  /// The files at any depth below `folder` whose paths come after `after`, as many as one request
  /// gives. Nullopt if the store can't start a listing in the middle. Fails as `list` does.
  [[nodiscard]] virtual std::optional<FlatPage> list_flat(std::string_view /*folder*/,
                                                          std::string_view /*after*/) const {
    return std::nullopt;
  }

  /// A number that changes when the file is written or replaced, or the folder gains or loses a
  /// child. Nullopt unless that is certain, and far cheaper than to read or list it.
  [[nodiscard]] virtual std::optional<std::uint64_t> change_stamp(std::string_view /*path*/) const {
    return std::nullopt;
  }

  /// How many listings are worth having under way at once.
  [[nodiscard]] virtual std::size_t listings_at_once() const { return 1; }

  /// The same for reads. Each holds a whole file in memory, so more than one is only to hide delay.
  [[nodiscard]] virtual std::size_t reads_at_once() const { return 1; }

  /// Which server it asks, and where its credentials come from. Empty for a disk. Holds no secret.
  [[nodiscard]] virtual std::string describe_access() const { return ""; }
};

/// The storage for `root`, chosen by its scheme. Locations in one bucket, container or HDFS share a
/// client (see stores.h). Throws ConfigError for an unsupported scheme or unusable settings.
[[nodiscard]] std::shared_ptr<const Storage> open_storage(const Location& root);

/// Throws the LakeError for a base path that holds no table. `expected` follows "is not".
[[noreturn]] void throw_no_table(const Location& root, const Storage& storage,
                                 std::string_view expected);

}  // namespace metasync::lake
