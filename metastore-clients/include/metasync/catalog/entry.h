#pragma once

#include <string>
#include <string_view>

#include "metasync/catalog/model.h"

/// What the entries of Spark, Trino and Athena mean.
namespace metasync::catalog {

inline constexpr std::string_view kSparkProviderKey = "spark.sql.sources.provider";
/// Athena's name for a table's format, and Iceberg's.
inline constexpr std::string_view kTableTypeKey = "table_type";
/// The SerDe parameter in which Spark and Trino find a table's folder.
inline constexpr std::string_view kPathKey = "path";

/// Its readers take the columns from the table's log, so the entry's only describe them.
[[nodiscard]] bool is_delta_entry(const Table& entry);

/// Where a table's files are. For a format that Hive can't read, Spark gives a placeholder as the
/// location, and the folder as `path`.
[[nodiscard]] std::string folder_of(std::string_view location, std::string_view path);
[[nodiscard]] std::string folder_of(const Table& entry);

}  // namespace metasync::catalog
