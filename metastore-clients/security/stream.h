#pragma once

#include <string>
#include <string_view>

#include <thrift/transport/TTransport.h>

#include "security/bytes.h"

namespace metasync::catalog::security {

inline void send(apache::thrift::transport::TTransport& stream, std::string_view bytes) {
  stream.write(unsigned_data(bytes), static_cast<std::uint32_t>(bytes.size()));
}

inline std::string receive(apache::thrift::transport::TTransport& stream, std::uint32_t size) {
  std::string bytes(size, '\0');
  stream.readAll(reinterpret_cast<std::uint8_t*>(bytes.data()), size);
  return bytes;
}

}  // namespace metasync::catalog::security
