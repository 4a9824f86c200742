// Reads a Parquet file of the archived timeline, a page at a time.

#include <format>

#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "formats/arrow/parquet_file.h"
#include "hudi/archive/archive.h"
#include "metasync/module.h"

namespace metasync::lake {
namespace {

using parquet::ParquetException;

/// One column of a row group, of strings or bytes.
class Cells {
 public:
  Cells(parquet::RowGroupReader& group, const std::string& name) {
    const parquet::SchemaDescriptor& schema = *group.metadata()->schema();
    const int index = schema.ColumnIndex(name);
    if (index < 0 || schema.Column(index)->physical_type() != parquet::Type::BYTE_ARRAY ||
        schema.Column(index)->max_repetition_level() > 0) {
      throw ParquetException(std::format("it lacks the column {} of an archive", name));
    }
    reader_ = std::static_pointer_cast<parquet::ByteArrayReader>(group.Column(index));
  }

  /// Empty for null. Valid until the next call.
  std::string_view next() {
    std::int16_t level = 0;
    std::int64_t values = 0;
    parquet::ByteArray cell;
    if (reader_->ReadBatch(1, &level, nullptr, &cell, &values) != 1) {
      throw ParquetException("a column has too few values");
    }
    return values == 0 ? std::string_view() : std::string_view(cell);
  }

 private:
  std::shared_ptr<parquet::ByteArrayReader> reader_;
};

void read_rows(const Table& table, const std::string& path, std::uint64_t size,
               const std::function<void(const ArchivedRow&)>& visit) {
  const auto read_group = [&](parquet::RowGroupReader& group, std::uint64_t rows) {
    Cells times(group, "instantTime");
    Cells completions(group, "completionTime");
    Cells actions(group, "action");
    Cells metadata(group, "metadata");
    for (std::uint64_t row = 0; row < rows; ++row) {
      visit({.time = times.next(),
             .completion = completions.next(),
             .action = actions.next(),
             .metadata = metadata.next()});
    }
  };
  each_row_group({&table.storage(), path, size, table.describe(path)}, /*most_rows_per_byte=*/1,
                 read_group);
}

}  // namespace

METASYNC_MODULE_ENTRY void metasync_read_archived_rows(
    const Table& table, const std::string& path, std::uint64_t size,
    const std::function<void(const ArchivedRow&)>& visit, std::string& damage) {
  try {
    read_rows(table, path, size, visit);
  } catch (const ParquetException& cause) {
    damage = cause_of(cause);
  }
}

static_assert(std::is_same_v<decltype(metasync_read_archived_rows), ReadArchivedRows>);

}  // namespace metasync::lake
