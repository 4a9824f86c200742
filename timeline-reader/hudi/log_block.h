#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string_view>

#include "formats/document.h"

namespace metasync::lake {

/// One block of a Hudi log file: "#HUDI#", its length, a version, a type, a header, the content, a
/// footer, and its length again. The views point into the file's bytes. Throws Malformed.
struct LogBlock {
  // Hudi's numbers.
  enum class Type : std::uint8_t { command = 0, deletes = 1, avro_data = 3, hfile_data = 4 };
  enum class Header : std::uint8_t {
    instant_time = 0,
    target_instant_time = 1,
    schema = 2,
    compacted_block_times = 4,
  };

  static constexpr std::string_view kMagic = "#HUDI#";
  static constexpr std::uint64_t kLeadBytes = kMagic.size() + 8;

  /// The size of the whole block that starts with `lead`, where the file has `available` bytes
  /// left.
  [[nodiscard]] static std::uint64_t size_from(std::string_view lead, std::uint64_t available);
  /// Whether the two lengths of a block of that size agree.
  [[nodiscard]] static bool is_complete(std::string_view bytes);
  [[nodiscard]] static LogBlock parse(std::string_view bytes);

  [[nodiscard]] bool is(Type wanted) const { return type == static_cast<std::uint64_t>(wanted); }
  /// Empty if the block has none.
  [[nodiscard]] std::string_view header(Header key) const;
  /// Of a block of Avro data.
  void each_record(const AvroType& schema, const std::function<void(Value&)>& visit) const;

  std::uint64_t type = 0;
  std::map<std::uint64_t, std::string_view> headers;
  std::string_view content;
};

}  // namespace metasync::lake
