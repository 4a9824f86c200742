#include "formats/arrow/parquet_file.h"

#include <algorithm>
#include <format>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <parquet/metadata.h>

#include "metasync/errors.h"
#include "metasync/lake/limits.h"

namespace metasync::lake {
namespace {

using parquet::ParquetException;

/// Parquet's reader asks only for ranges, and lets the storage's exceptions through.
// NOLINTNEXTLINE(misc-multiple-inheritance): the several bases are those of Arrow's class.
class StoredFile final : public arrow::io::RandomAccessFile {
 public:
  explicit StoredFile(ParquetFile file)
      : file_(std::move(file)), size_(static_cast<std::int64_t>(file_.size)) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<std::int64_t> GetSize() override { return size_; }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Seek(std::int64_t position) override {
    position_ = std::clamp<std::int64_t>(position, 0, size_);
    return arrow::Status::OK();
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t count) override {
    return arrow::Buffer::FromString(take(count));
  }
  arrow::Result<std::int64_t> Read(std::int64_t count, void* out) override {
    const std::string bytes = take(count);
    std::ranges::copy(bytes, static_cast<char*>(out));
    return std::ssize(bytes);
  }

 private:
  std::string take(std::int64_t count) {
    count = std::clamp<std::int64_t>(count, 0, size_ - position_);
    const ByteRange range{.offset = static_cast<std::uint64_t>(position_),
                          .length = static_cast<std::uint64_t>(count)};
    if (range.length > kMaxTimelineFileBytes) {
      throw ParquetException(std::format("a part of it is over {} MiB, which is the limit",
                                         kMaxTimelineFileBytes / kMebibyte));
    }
    auto bytes = count == 0 ? std::string() : file_.storage->read(file_.path, range);
    if (!bytes || bytes->size() != range.length) {
      throw LakeChanged(
          std::format("{:?} was removed while it was being read. Run again.", file_.full_name));
    }
    position_ += count;
    return *std::move(bytes);
  }

  ParquetFile file_;
  std::int64_t size_;
  std::int64_t position_ = 0;
};

}  // namespace

void each_row_group(
    const ParquetFile& file, std::uint64_t most_rows_per_byte,
    const std::function<void(parquet::RowGroupReader&, std::uint64_t rows)>& visit) {
  // A page's header may claim any size.
  arrow::CappedMemoryPool pool(arrow::system_memory_pool(), kMaxTimelineFileBytes);
  parquet::ReaderProperties properties(&pool);
  properties.enable_buffered_stream();
  properties.set_buffer_size(4 * kMebibyte);
  properties.set_page_checksum_verification(true);
  const auto reader =
      parquet::ParquetFileReader::Open(std::make_shared<StoredFile>(file), properties);
  // Run-length encoding could make a small file hold countless rows.
  std::uint64_t rows_left = file.size * most_rows_per_byte;
  for (int index = 0; index < reader->metadata()->num_row_groups(); ++index) {
    const auto group = reader->RowGroup(index);
    const auto rows = static_cast<std::uint64_t>(group->metadata()->num_rows());
    if (rows > rows_left) {
      throw ParquetException("it claims more rows than its size allows");
    }
    rows_left -= rows;
    visit(*group, rows);
  }
}

std::string cause_of(const ParquetException& error) {
  const std::string_view message = error.what();
  return std::string(message.substr(0, message.find_last_not_of(".\n ") + 1));
}

}  // namespace metasync::lake
