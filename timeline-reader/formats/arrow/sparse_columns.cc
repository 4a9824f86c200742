// Reads the few values of columns that are null in nearly every row.

#include <algorithm>
#include <format>
#include <span>

#include <parquet/column_reader.h>
#include <parquet/metadata.h>

#include "formats/arrow/parquet_file.h"
#include "metasync/lake/limits.h"
#include "metasync/module.h"

namespace metasync::lake {
namespace {

using parquet::ParquetException;

std::string text_of(const parquet::ByteArray& cell) { return std::string(std::string_view(cell)); }
std::string text_of(std::int64_t cell) { return std::to_string(cell); }

/// `room` is how many bytes may still be kept.
template <typename Type>
void read_values(parquet::ColumnReader& column, std::uint64_t rows, std::uint64_t& room,
                 std::vector<std::string>& values) {
  constexpr std::int64_t kBatch = 4096;
  auto& reader = dynamic_cast<parquet::TypedColumnReader<Type>&>(column);
  std::vector<std::int16_t> definitions(kBatch);
  std::vector<std::int16_t> repetitions(kBatch);
  std::vector<typename Type::c_type> cells(kBatch);
  for (std::uint64_t seen = 0; reader.HasNext();) {
    std::int64_t found = 0;
    const std::int64_t count =
        reader.ReadBatch(kBatch, definitions.data(), repetitions.data(), cells.data(), &found);
    seen += static_cast<std::uint64_t>(count);
    if (count == 0 || seen > rows + kMaxSchemaFields) {
      throw ParquetException("a column's values do not fit its rows");
    }
    for (const auto& cell : std::span(cells).first(static_cast<std::size_t>(found))) {
      const std::uint64_t bytes = sizeof(std::string) + values.emplace_back(text_of(cell)).size();
      if (bytes > room) {
        throw ParquetException(std::format("what is read of it is over {} MiB, which is the limit",
                                           kMaxSchemaBytes / kMebibyte));
      }
      room -= bytes;
    }
  }
}

void read_columns(const ParquetFile& file, SparseColumns& columns) {
  std::uint64_t room = kMaxSchemaBytes;
  constexpr std::uint64_t kMostRowsPerByte = 4;
  each_row_group(file, kMostRowsPerByte, [&](parquet::RowGroupReader& group, std::uint64_t rows) {
    const parquet::SchemaDescriptor& schema = *group.metadata()->schema();
    for (int index = 0; index < schema.num_columns(); ++index) {
      const std::string path = schema.Column(index)->path()->ToDotString() + ".";
      const auto wanted = std::ranges::find_if(
          columns, [&](const auto& column) { return path.starts_with(column.first + "."); });
      if (wanted == columns.end()) {
        continue;
      }
      switch (schema.Column(index)->physical_type()) {
        case parquet::Type::BYTE_ARRAY:
          read_values<parquet::ByteArrayType>(*group.Column(index), rows, room, wanted->second);
          break;
        case parquet::Type::INT32:
          read_values<parquet::Int32Type>(*group.Column(index), rows, room, wanted->second);
          break;
        case parquet::Type::INT64:
          read_values<parquet::Int64Type>(*group.Column(index), rows, room, wanted->second);
          break;
        default:
          throw ParquetException(std::format("{} has an unexpected type", wanted->first));
      }
    }
  });
}

}  // namespace

METASYNC_MODULE_ENTRY void metasync_read_sparse_columns(const ParquetFile& file,
                                                        SparseColumns& columns,
                                                        std::string& damage) {
  try {
    read_columns(file, columns);
  } catch (const ParquetException& cause) {
    damage = cause_of(cause);
  }
}

static_assert(std::is_same_v<decltype(metasync_read_sparse_columns), ReadSparseColumns>);

}  // namespace metasync::lake
