#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <parquet/exception.h>
#include <parquet/file_reader.h>

#include "formats/parquet_file.h"

namespace metasync::lake {

/// Reads only the pages that `visit` asks for. No two of the file's rows may be alike. Throws
/// ParquetException, and LakeChanged if the file goes away.
void each_row_group(const ParquetFile& file, std::uint64_t most_rows_per_byte,
                    const std::function<void(parquet::RowGroupReader&, std::uint64_t rows)>& visit);

/// Its message, to stand in a sentence of ours.
[[nodiscard]] std::string cause_of(const parquet::ParquetException& error);

}  // namespace metasync::lake
