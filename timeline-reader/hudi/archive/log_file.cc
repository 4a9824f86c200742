#include "hudi/archive/log_file.h"

#include <algorithm>
#include <format>
#include <optional>

#include "hudi/log_block.h"
#include "metasync/errors.h"
#include "metasync/lake/avro_schema.h"
#include "metasync/lake/limits.h"

namespace metasync::lake {
namespace {

constexpr std::string_view kMagic = LogBlock::kMagic;
constexpr std::uint64_t kReadAheadBytes = 4 * kMebibyte;
/// Each may cost a read of its own.
constexpr int kMaxBadBlocks = 16;

class LogFile {
 public:
  LogFile(const Table& table, std::string path, std::uint64_t size)
      : table_(&table), path_(std::move(path)), size_(size) {}

  /// The block at `offset`, which is moved past it.
  std::string_view take_block(std::uint64_t& offset) {
    const std::uint64_t size =
        LogBlock::size_from(bytes_at(offset, LogBlock::kLeadBytes), size_ - offset);
    const std::string_view block = bytes_at(offset, size);
    if (!LogBlock::is_complete(block)) {
      throw Malformed("it is incomplete");
    }
    offset += size;
    return block;
  }

  /// Where the first block from `offset` on seems to start, or the file's size.
  std::uint64_t find_block(std::uint64_t offset) {
    for (; offset < size_; offset += kReadAheadBytes - kMagic.size()) {
      if (const std::size_t at = bytes_at(offset, kReadAheadBytes).find(kMagic);
          at != std::string_view::npos) {
        return offset + at;
      }
    }
    return size_;
  }

  void read_records(std::string_view bytes, const std::function<void(Value&)>& visit) {
    const LogBlock block = LogBlock::parse(bytes);
    if (!block.is(LogBlock::Type::avro_data)) {
      throw Malformed(
          std::format("it is of type {}, and an archive holds only Avro data", block.type));
    }
    block.each_record(parse_schema(block.header(LogBlock::Header::schema)), visit);
  }

 private:
  /// Fewer at the file's end. Valid until the next call.
  std::string_view bytes_at(std::uint64_t offset, std::uint64_t length) {
    length = std::min(length, size_ - offset);
    if (offset < start_ || offset + length > start_ + buffer_.size()) {
      const std::uint64_t wanted = std::min(std::max(length, kReadAheadBytes), size_ - offset);
      auto bytes = table_->storage().read(path_, {.offset = offset, .length = wanted});
      if (!bytes || bytes->size() != wanted) {
        throw LakeChanged(std::format("{:?} was merged away while it was being read. Run again.",
                                      table_->describe(path_)));
      }
      buffer_ = *std::move(bytes);
      start_ = offset;
    }
    return std::string_view(buffer_).substr(offset - start_, length);
  }

  /// Every block repeats its schema, which is often most of the block.
  const AvroType& parse_schema(std::string_view json) {
    if (!schema_ || json != schema_json_) {
      schema_.emplace(json);
      schema_json_ = json;
    }
    return schema_->root();
  }

  const Table* table_;
  std::string path_;
  std::uint64_t size_;
  std::string buffer_;  // The file's bytes from `start_`.
  std::uint64_t start_ = 0;
  std::optional<AvroSchema> schema_;
  std::string schema_json_;
};

}  // namespace

void read_log_file(const Table& table, const std::string& path, std::uint64_t size,
                   const std::function<void(Value&)>& visit) {
  LogFile file(table, path, size);
  std::string damage;
  int bad_blocks = 0;
  for (std::uint64_t offset = 0; offset < size && bad_blocks < kMaxBadBlocks;) {
    const std::uint64_t start = offset;
    try {
      file.read_records(file.take_block(offset), visit);
    } catch (const Malformed& cause) {
      if (bad_blocks++ == 0) {
        damage = std::format("in the block at byte {}, {}", start, cause.what());
      }
      if (offset == start) {
        offset = file.find_block(start + 1);
      }
    }
  }
  if (bad_blocks > 0) {
    throw Malformed(damage);
  }
}

}  // namespace metasync::lake
