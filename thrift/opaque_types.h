#pragma once

#include <cstdint>
#include <ostream>
#include <string>

#include <thrift/protocol/TProtocol.h>

namespace metasync::wire {

/// Any Thrift struct, kept whole so that it is written back as it was read.
class Opaque {
 public:
  std::uint32_t read(apache::thrift::protocol::TProtocol* in);
  std::uint32_t write(apache::thrift::protocol::TProtocol* out) const;

  friend std::ostream& operator<<(std::ostream& out, const Opaque& /*value*/) {
    return out << "{...}";
  }

 private:
  std::string bytes_ = std::string(1, '\0');  // In the binary protocol; at first, no fields.
};

}  // namespace metasync::wire
