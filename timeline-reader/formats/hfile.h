#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace metasync::lake {

/// An HFile of version 3, as Hudi writes it, to be read from start to end. Throws Malformed.
class HFile {
 public:
  /// `bytes` must outlive it.
  explicit HFile(std::string_view bytes);

  /// The Avro schema of its values, or "" if it holds none.
  [[nodiscard]] std::string schema() const;

  /// In the order of the keys.
  void each_record(
      const std::function<void(std::string_view key, std::string_view value)>& visit) const;

 private:
  struct Block {
    std::string_view magic;
    std::string_view stored;
    std::uint64_t size = 0;  // Once it is decompressed.
  };

  /// Moves `offset` past the block.
  [[nodiscard]] Block block_at(std::uint64_t& offset) const;
  [[nodiscard]] std::string content_of(const Block& block) const;

  std::string_view blocks_;
  std::uint64_t file_info_offset_ = 0;
  std::uint64_t data_end_ = 0;
  std::uint64_t records_ = 0;
  bool is_compressed_ = false;
};

}  // namespace metasync::lake
