#include "storage/local_storage.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <format>
#include <functional>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "metasync/digest.h"
#include "metasync/errors.h"
#include "metasync/system.h"

namespace metasync::lake {
namespace {

[[noreturn]] void fail(std::string_view verb, std::string_view path) {
  const std::string cause = std::generic_category().message(errno);
  throw LakeError(
      std::format("Cannot {} {:?}: {}. Check that it is mounted and readable.", verb, path, cause));
}

bool was_absent() { return errno == ENOENT || errno == ENOTDIR; }

class OpenFile {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  explicit OpenFile(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (descriptor_ >= 0) {
      close(descriptor_);
    }
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};

/// A folder and those above it, both by the path that led there and by its real one.
class Ancestors {
 public:
  explicit Ancestors(const std::string& folder) : folder_(folder) {}

  bool contains(const struct stat& status) {
    if (found_.empty()) {
      std::error_code ignored;
      add_from(folder_);
      add_from(std::filesystem::canonical(folder_, ignored));
    }
    return found_.contains({status.st_dev, status.st_ino});
  }

 private:
  void add_from(const std::filesystem::path& folder) {
    std::filesystem::path above;
    for (const std::filesystem::path& name : folder) {
      above /= name;
      if (struct stat status{}; stat(above.c_str(), &status) == 0) {
        found_.emplace(status.st_dev, status.st_ino);
      }
    }
  }

  const std::string& folder_;
  std::set<std::pair<dev_t, ino_t>> found_;
};

FileStatus status_of(std::string name, const struct stat& status) {
  const auto modified = std::chrono::seconds(status.st_mtim.tv_sec) +
                        std::chrono::milliseconds(status.st_mtim.tv_nsec / 1'000'000);
  return {.name = std::move(name),
          .is_folder = S_ISDIR(status.st_mode),
          .size = static_cast<std::uint64_t>(status.st_size),
          .modified = FileTime(modified)};
}

/// Nullopt if it was removed since it was listed, or is a link that would send a walk in a circle.
std::optional<FileStatus> examine(DIR* folder, const dirent& found, const std::string& folder_path,
                                  Ancestors& ancestors) {
  const char* name = static_cast<const char*>(found.d_name);
  struct stat status{};
  if (fstatat(dirfd(folder), name, &status, 0) != 0) {
    // A link to nowhere may be a partition on a disk that is not mounted.
    if (errno == ENOENT && found.d_type != DT_LNK) {
      return std::nullopt;
    }
    fail("follow", join_path(folder_path, name));
  }
  if (S_ISDIR(status.st_mode) && found.d_type != DT_DIR && ancestors.contains(status)) {
    struct stat own{};
    // Some network file systems give neither a type nor distinct inode numbers.
    if (fstatat(dirfd(folder), name, &own, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(own.st_mode)) {
      return std::nullopt;
    }
  }
  return status_of(name, status);
}

std::optional<std::vector<FileStatus>> list_folder(const std::string& path, Listing listing,
                                                   std::string_view after) {
  const std::unique_ptr<DIR, CloseFolder> stream(opendir(path.c_str()));
  if (!stream) {
    if (was_absent()) {
      return std::nullopt;
    }
    fail("list", path);
  }
  std::vector<FileStatus> entries;
  Ancestors ancestors(path);
  const dirent* found = nullptr;
  for (errno = 0; (found = readdir(stream.get())) != nullptr; errno = 0) {
    const std::string_view name = static_cast<const char*>(found->d_name);
    if (name == "." || name == ".." || name <= after) {
      continue;
    }
    if (listing == Listing::names && (found->d_type == DT_DIR || found->d_type == DT_REG)) {
      entries.push_back({.name = std::string(name), .is_folder = found->d_type == DT_DIR});
    } else if (std::optional<FileStatus> entry = examine(stream.get(), *found, path, ancestors)) {
      entries.push_back(*std::move(entry));
    }
  }
  if (errno != 0) {
    fail("list", path);
  }
  std::ranges::sort(entries, {}, &FileStatus::name);
  return entries;
}

class LocalStorage final : public Storage {
 public:
  explicit LocalStorage(std::string root) : root_(std::move(root)) {}

  [[nodiscard]] std::optional<std::vector<FileStatus>> list(std::string_view folder,
                                                            Listing listing) const override {
    return list_folder(join_path(root_, folder), listing, "");
  }

  [[nodiscard]] std::vector<FileStatus> list_after(std::string_view folder,
                                                   std::string_view after) const override {
    auto files = list_folder(join_path(root_, folder), Listing::files, after)
                     .value_or(std::vector<FileStatus>());
    std::erase_if(files, std::mem_fn(&FileStatus::is_folder));
    return files;
  }

  [[nodiscard]] bool has_cheap_status() const override {
    struct stat status{};
    return stat(root_.c_str(), &status) == 0 && is_on_disk(root_, status.st_dev);
  }

  [[nodiscard]] std::optional<FileStatus> status(std::string_view file) const override {
    const std::string path = join_path(root_, file);
    if (struct stat found{}; stat(path.c_str(), &found) == 0) {
      return status_of(path.substr(path.rfind('/') + 1), found);
    }
    if (!was_absent()) {
      fail("read", path);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> read(std::string_view file,
                                                ByteRange range) const override {
    const std::string path = join_path(root_, file);
    const OpenFile input(path);
    struct stat status{};
    if (input.descriptor() < 0 || fstat(input.descriptor(), &status) != 0) {
      if (was_absent()) {
        return std::nullopt;
      }
      fail("read", path);
    }
    const auto size = static_cast<std::uint64_t>(status.st_size);
    const std::uint64_t wanted = std::min(range.length, size - std::min(size, range.offset));
    std::string bytes;
    bytes.reserve(wanted + kReadPadding);
    bytes.resize(wanted);
    std::size_t filled = 0;
    while (filled < wanted) {
      const ssize_t count = pread(input.descriptor(), &bytes[filled], wanted - filled,
                                  static_cast<off_t>(range.offset + filled));
      if (count == 0) {
        break;
      }
      if (count > 0) {
        filled += static_cast<std::size_t>(count);
      } else if (errno != EINTR) {
        fail("read", path);
      }
    }
    bytes.resize(filled);
    return bytes;
  }

  [[nodiscard]] std::optional<std::uint64_t> change_stamp(std::string_view file) const override {
    // A second change within one tick of the file system's clock would leave the time as it is.
    constexpr std::int64_t kSettledSeconds = 3;
    const std::string path = join_path(root_, file);
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 ||
        status.st_ctim.tv_sec > seconds_now() - kSettledSeconds ||
        !is_on_disk(path, status.st_dev)) {
      return std::nullopt;
    }
    return Digest()
        .add(std::to_string(status.st_ino))
        .add(std::to_string(status.st_ctim.tv_sec))
        .add(std::to_string(status.st_ctim.tv_nsec))
        .value();
  }

  /// Listing a folder is the kernel's work, or a wait for a network mount.
  [[nodiscard]] std::size_t listings_at_once() const override {
    static const std::size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    return threads;
  }

 private:
  /// Network and FUSE mounts may not keep a folder's times.
  bool is_on_disk(const std::string& path, dev_t device) const {
    constexpr auto kTypes = std::to_array<decltype(statfs::f_type)>(
        {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC});
    if (struct statfs status{}; disk_ != device && statfs(path.c_str(), &status) == 0 &&
                                std::ranges::contains(kTypes, status.f_type)) {
      disk_ = device;
    }
    return disk_ == device;
  }

  std::string root_;
  mutable std::atomic<dev_t> disk_ = 0;  // The device that was last found to be one.
};

}  // namespace

std::shared_ptr<const Storage> open_local_storage(const Location& root) {
  if (!root.authority().empty() && root.authority() != "localhost") {
    throw ConfigError(std::format("{:?} names the host {:?}. A local path starts with file:///.",
                                  root.text(), root.authority()));
  }
  return std::make_shared<LocalStorage>(root.path());
}

}  // namespace metasync::lake
