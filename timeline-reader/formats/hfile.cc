// A file is a run of blocks, then a trailer of a fixed size that says where to find them. The
// trailer and the file info are protocol buffers.

#include "formats/hfile.h"

#include <format>

#include "formats/java_input.h"
#include "metasync/gzip.h"
#include "metasync/lake/limits.h"

namespace metasync::lake {
namespace {

constexpr std::uint64_t kTrailerBytes = 4096;
constexpr std::uint64_t kMagicBytes = 8;
/// The previous block's offset, and what the checksums cover. gzip has a checksum of its own.
constexpr std::uint64_t kUnusedHeaderBytes = 17;
constexpr std::uint64_t kHeaderBytes = kMagicBytes + 4 + 4 + kUnusedHeaderBytes;

// The fields of the trailer, and its codecs.
constexpr std::uint64_t kFileInfoOffset = 1;
constexpr std::uint64_t kLoadOnOpenOffset = 2;
constexpr std::uint64_t kEntryCount = 7;
constexpr std::uint64_t kCodec = 12;
constexpr std::uint64_t kGzip = 1;
constexpr std::uint64_t kNoCodec = 2;

std::uint64_t varint(JavaInput& input) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = input.int8();
    value |= (byte & 0x7FU) << shift;
    if (byte < 0x80) {
      return value;
    }
  }
  throw Malformed("a number in it has no end");
}

struct ProtoField {
  std::uint64_t id = 0;
  std::uint64_t number = 0;
  std::string_view bytes;
};

void each_field(std::string_view message, const std::function<void(const ProtoField&)>& visit) {
  for (JavaInput input(message); !input.at_end();) {
    const std::uint64_t tag = varint(input);
    const bool has_length = (tag & 7U) == 2;
    if (!has_length && (tag & 7U) != 0) {
      throw Malformed("a field in it is of an unknown type");
    }
    const std::uint64_t number = varint(input);
    visit({tag >> 3U, number, has_length ? input.take(number) : ""});
  }
}

}  // namespace

HFile::HFile(std::string_view bytes) {
  if (bytes.size() < kTrailerBytes || !bytes.ends_with(std::string_view("\0\0\3", 3))) {
    throw Malformed("it does not end as an HFile of version 3 does");
  }
  blocks_ = bytes.substr(0, bytes.size() - kTrailerBytes);
  JavaInput trailer(bytes.substr(blocks_.size()));
  if (trailer.take(kMagicBytes) != "TRABLK\"$") {
    throw Malformed("it has no trailer");
  }
  each_field(trailer.take(varint(trailer)), [&](const ProtoField& field) {
    if (field.id == kFileInfoOffset) {
      file_info_offset_ = field.number;
    } else if (field.id == kLoadOnOpenOffset) {
      data_end_ = field.number;
    } else if (field.id == kEntryCount) {
      records_ = field.number;
    } else if (field.id == kCodec) {
      is_compressed_ = field.number == kGzip;
      if (!is_compressed_ && field.number != kNoCodec) {
        throw Malformed("it is compressed with another codec than gzip");
      }
    }
  });
}

HFile::Block HFile::block_at(std::uint64_t& offset) const {
  JavaInput input(blocks_);
  input.take(offset);
  Block block{.magic = input.take(kMagicBytes)};
  const std::uint64_t stored_size = input.int32();
  block.size = input.int32();
  input.take(kUnusedHeaderBytes);
  block.stored = input.take(stored_size);
  offset += kHeaderBytes + stored_size;
  return block;
}

std::string HFile::content_of(const Block& block) const {
  if (block.size > kMaxHFileBlockBytes) {
    throw Malformed(std::format("a block in it is over {} MiB, which is the limit",
                                kMaxHFileBlockBytes / kMebibyte));
  }
  constexpr std::uint64_t kBestCompression = 256;
  if (block.size > kBestCompression * block.stored.size()) {
    throw Malformed("a block in it is far larger than names of files would make it");
  }
  if (!is_compressed_) {
    return std::string(JavaInput(block.stored).take(block.size));
  }
  Inflated content = gunzip(block.stored, block.size);
  if (!content.is_whole || content.bytes.size() != block.size) {
    throw Malformed("a block in it does not decompress");
  }
  return std::move(content.bytes);
}

std::string HFile::schema() const {
  std::uint64_t offset = file_info_offset_;
  const Block block = block_at(offset);
  const std::string content = content_of(block);
  JavaInput input(content);
  if (block.magic != "FILEINF2" || input.take(4) != "PBUF") {
    throw Malformed("it has no file info");
  }
  std::string found;
  each_field(input.take(varint(input)), [&](const ProtoField& pair) {
    std::string_view key;
    std::string_view value;
    each_field(pair.bytes,
               [&](const ProtoField& part) { (part.id == 1 ? key : value) = part.bytes; });
    if (key == "schema") {
      found = value;
    }
  });
  return found;
}

void HFile::each_record(
    const std::function<void(std::string_view key, std::string_view value)>& visit) const {
  std::uint64_t count = 0;
  for (std::uint64_t offset = 0; offset < data_end_;) {
    const Block block = block_at(offset);
    if (block.magic != "DATABLK*") {
      continue;  // An index or a filter.
    }
    const std::string content = content_of(block);
    for (JavaInput input(content); !input.at_end(); ++count) {
      const std::uint64_t key_size = input.int32();
      const std::uint64_t value_size = input.int32();
      JavaInput key(input.take(key_size));
      visit(key.take(key.int16()), input.take(value_size));
      varint(input);  // HBase's sequence number, which is 0.
    }
  }
  if (count != records_) {
    throw Malformed(std::format("it holds {} of its {} records", count, records_));
  }
}

}  // namespace metasync::lake
