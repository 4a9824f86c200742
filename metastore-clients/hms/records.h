#pragma once

#include <cstddef>

#include "metastore_types.h"
#include "metasync/catalog/model.h"

/// Between the model and the metastore's records. Writing to a record touches only the fields that
/// differ, so one that is null stays null.
namespace metasync::catalog::hms {

/// The record is kept as Table::native.
[[nodiscard]] Table to_table(wire::hms::Table record);

/// `table`, laid over the record that `base` was read from, if any.
[[nodiscard]] wire::hms::Table to_record(const Table& table, const Table& base);

[[nodiscard]] Partition to_partition(const Table& table, const wire::hms::Partition& record);

/// Gives `storage` the table's columns, formats and SerDe parameters, and this location.
void overlay(wire::hms::Storage& storage, const Table& table, const std::string& location);

/// How many of this table's partitions fit in one call. Each carries all the columns.
[[nodiscard]] std::size_t partitions_per_call(const Table& table);

}  // namespace metasync::catalog::hms
