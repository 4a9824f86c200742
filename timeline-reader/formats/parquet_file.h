#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "metasync/lake/storage.h"

namespace metasync::lake {

struct ParquetFile {
  const Storage* storage = nullptr;
  std::string path;
  std::uint64_t size = 0;
  std::string full_name;  // For messages.
};

/// For each of some columns of text or integers, the values that are not null. A list's go by the
/// list's own path, such as "protocol.readerFeatures".
using SparseColumns = std::map<std::string, std::vector<std::string>>;

/// `metasync_read_sparse_columns` of the module `arrow`. It fills in the columns that are asked
/// for, or sets `damage` to why it can't.
using ReadSparseColumns = void(const ParquetFile& file, SparseColumns& columns,
                               std::string& damage);

}  // namespace metasync::lake
