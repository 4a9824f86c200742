#include "metasync/gzip.h"

#include <array>
#include <limits>
#include <new>

#define ZLIB_CONST
#include <zlib.h>

namespace metasync {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;

/// Runs zlib's `step` until its stream ends or fails.
Inflated pump(z_stream& stream, std::string_view input, int (*step)(z_stream*, int), int flush,
              std::size_t limit) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  Inflated output;
  std::array<Bytef, 1U << 16U> buffer{};
  int status = Z_OK;
  while (status == Z_OK && output.bytes.size() <= limit) {
    stream.next_out = buffer.data();
    stream.avail_out = buffer.size();
    status = step(&stream, flush);
    output.bytes.append(reinterpret_cast<const char*>(buffer.data()),
                        buffer.size() - stream.avail_out);
  }
  output.is_whole = status == Z_STREAM_END;
  return output;
}

}  // namespace

std::string gzip(std::string_view bytes) {
  z_stream stream{};
  constexpr int kMemoryLevel = 8;
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string packed =
      pump(stream, bytes, deflate, Z_FINISH, std::numeric_limits<std::size_t>::max()).bytes;
  deflateEnd(&stream);
  return packed;
}

Inflated gunzip(std::string_view bytes, std::size_t limit) {
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) {
    throw std::bad_alloc();
  }
  Inflated output = pump(stream, bytes, inflate, Z_NO_FLUSH, limit);
  inflateEnd(&stream);
  return output;
}

}  // namespace metasync
