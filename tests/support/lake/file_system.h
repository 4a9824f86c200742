#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "metasync/lake/storage.h"

namespace metasync::writer {

/// The folder of one table, for writing. Paths are relative to it; "" is the folder itself.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// The folder's full name, to be given as a base path.
  [[nodiscard]] virtual std::string location() const = 0;

  /// Creates or replaces a file, and the folders above it. No reader sees half of it.
  virtual void write(const std::string& path, std::string_view bytes, lake::FileTime modified) = 0;
  virtual void make_folder(const std::string& path) = 0;
  /// Removes a file, or a folder with all that it holds. Does nothing if there is none.
  virtual void remove(const std::string& path) = 0;
  /// Copies everything to `target`, which may be this folder. Every copy has the time `modified`.
  virtual void copy_to(FileSystem& target, lake::FileTime modified) const = 0;
};

/// A folder on the local disk.
class DiskLake final : public FileSystem {
 public:
  explicit DiskLake(const std::filesystem::path& root) : root_(std::filesystem::absolute(root)) {}

  [[nodiscard]] std::string location() const override { return root_.string(); }
  void write(const std::string& path, std::string_view bytes, lake::FileTime modified) override;
  void make_folder(const std::string& path) override;
  void remove(const std::string& path) override;
  void copy_to(FileSystem& target, lake::FileTime modified) const override;

 private:
  std::filesystem::path root_;
};

}  // namespace metasync::writer
