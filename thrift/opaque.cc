#include <memory>

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include "opaque_types.h"

namespace metasync::wire {
namespace {

namespace protocol = apache::thrift::protocol;
using apache::thrift::transport::TMemoryBuffer;
using protocol::TProtocol;
using protocol::TType;

void copy(TType type, TProtocol& in, TProtocol& out);

template <typename Value, typename Argument>
void copy_scalar(TProtocol& in, std::uint32_t (TProtocol::*read)(Value&), TProtocol& out,
                 std::uint32_t (TProtocol::*write)(Argument)) {
  Value value{};
  (in.*read)(value);
  (out.*write)(value);
}

void copy_struct(TProtocol& in, TProtocol& out) {
  std::string name;
  TType type = protocol::T_STOP;
  std::int16_t id = 0;
  in.readStructBegin(name);
  out.writeStructBegin("");
  for (in.readFieldBegin(name, type, id); type != protocol::T_STOP;
       in.readFieldBegin(name, type, id)) {
    out.writeFieldBegin("", type, id);
    copy(type, in, out);
  }
  out.writeFieldStop();
  in.readStructEnd();
  out.writeStructEnd();
}

void copy_map(TProtocol& in, TProtocol& out) {
  TType key = protocol::T_STOP;
  TType value = protocol::T_STOP;
  std::uint32_t size = 0;
  in.readMapBegin(key, value, size);
  out.writeMapBegin(key, value, size);
  for (; size > 0; --size) {
    copy(key, in, out);
    copy(value, in, out);
  }
}

void copy_list(TProtocol& in, TProtocol& out) {
  TType item = protocol::T_STOP;
  std::uint32_t size = 0;
  in.readListBegin(item, size);
  out.writeListBegin(item, size);
  for (; size > 0; --size) {
    copy(item, in, out);
  }
}

// In the binary and compact protocols a set is written as a list is, and only a struct has an end.
void copy(TType type, TProtocol& in, TProtocol& out) {
  const protocol::TInputRecursionTracker depth(in);
  switch (type) {
    case protocol::T_BOOL:
      copy_scalar<bool>(in, &TProtocol::readBool, out, &TProtocol::writeBool);
      break;
    case protocol::T_BYTE:
      copy_scalar(in, &TProtocol::readByte, out, &TProtocol::writeByte);
      break;
    case protocol::T_I16:
      copy_scalar(in, &TProtocol::readI16, out, &TProtocol::writeI16);
      break;
    case protocol::T_I32:
      copy_scalar(in, &TProtocol::readI32, out, &TProtocol::writeI32);
      break;
    case protocol::T_I64:
      copy_scalar(in, &TProtocol::readI64, out, &TProtocol::writeI64);
      break;
    case protocol::T_DOUBLE:
      copy_scalar(in, &TProtocol::readDouble, out, &TProtocol::writeDouble);
      break;
    case protocol::T_STRING:
      copy_scalar(in, &TProtocol::readBinary, out, &TProtocol::writeBinary);
      break;
    case protocol::T_STRUCT:
      copy_struct(in, out);
      break;
    case protocol::T_MAP:
      copy_map(in, out);
      break;
    case protocol::T_LIST:
    case protocol::T_SET:
      copy_list(in, out);
      break;
    default:
      throw protocol::TProtocolException(protocol::TProtocolException::INVALID_DATA);
  }
}

}  // namespace

std::uint32_t Opaque::read(TProtocol* in) {
  const auto buffer = std::make_shared<TMemoryBuffer>();
  protocol::TBinaryProtocol out(buffer);
  copy_struct(*in, out);
  bytes_ = buffer->getBufferAsString();
  return static_cast<std::uint32_t>(bytes_.size());
}

std::uint32_t Opaque::write(TProtocol* out) const {
  const auto size = static_cast<std::uint32_t>(bytes_.size());
  const auto buffer = std::make_shared<TMemoryBuffer>(size);
  buffer->write(reinterpret_cast<const std::uint8_t*>(bytes_.data()), size);
  protocol::TBinaryProtocol in(buffer);
  copy_struct(in, *out);
  return size;
}

}  // namespace metasync::wire
