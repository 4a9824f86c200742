#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace metasync::catalog::security {

/// Of up to four bytes.
inline std::uint32_t from_big_endian(std::string_view bytes) {
  std::uint32_t number = 0;
  for (const char byte : bytes) {
    number = (number << 8U) | static_cast<std::uint8_t>(byte);
  }
  return number;
}

/// Four bytes.
inline std::string to_big_endian(std::size_t number) {
  std::string bytes;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) {
    bytes += static_cast<char>(number >> shift);
  }
  return bytes;
}

inline const std::uint8_t* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

}  // namespace metasync::catalog::security
