#include "hms/records.h"

#include <algorithm>
#include <memory>

#include "metasync/catalog/partitions.h"

namespace metasync::catalog::hms {
namespace {

/// Shared, since tables are copied freely.
using Native = std::shared_ptr<const wire::hms::Table>;

template <typename Record>
void update(Record& record, std::string Record::* field, void (Record::*set)(const std::string&),
            const std::string& value) {
  if (record.*field != value) {
    (record.*set)(value);
  }
}

std::vector<Column> to_columns(const std::vector<wire::hms::Column>& records) {
  std::vector<Column> columns;
  columns.reserve(records.size());
  for (const wire::hms::Column& record : records) {
    columns.push_back({.name = record.name, .type = record.type, .comment = record.comment});
  }
  return columns;
}

std::vector<wire::hms::Column> to_records(const std::vector<Column>& columns,
                                          const std::vector<wire::hms::Column>& old) {
  std::vector<std::string_view> without_comment;
  for (const wire::hms::Column& record : old) {
    if (!record.__isset.comment) {
      without_comment.push_back(record.name);
    }
  }
  std::ranges::sort(without_comment);
  std::vector<wire::hms::Column> records;
  records.reserve(columns.size());
  for (const Column& column : columns) {
    wire::hms::Column& record = records.emplace_back();
    record.__set_name(column.name);
    record.__set_type(column.type);
    if (!column.comment.empty() ||
        !std::ranges::binary_search(without_comment, std::string_view(column.name))) {
      record.__set_comment(column.comment);
    }
  }
  return records;
}

Formats to_formats(const wire::hms::Storage& storage) {
  return {.input = storage.input_format,
          .output = storage.output_format,
          .serde = storage.serde.library};
}

}  // namespace

Table to_table(wire::hms::Table record) {
  const wire::hms::Parameters& serde_parameters = record.storage.serde.parameters;
  Table table{.name = {.database = record.database, .table = record.name},
              .type = record.type,
              .owner = record.owner,
              .location = record.storage.location,
              .columns = to_columns(record.storage.columns),
              .partition_keys = to_columns(record.partition_keys),
              .formats = to_formats(record.storage),
              .serde_parameters = {serde_parameters.begin(), serde_parameters.end()},
              .parameters = {record.parameters.begin(), record.parameters.end()}};
  table.native = std::make_shared<const wire::hms::Table>(std::move(record));
  return table;
}

wire::hms::Table to_record(const Table& table, const Table& base) {
  using Record = wire::hms::Table;
  const auto* native = std::any_cast<Native>(&base.native);
  Record record = native != nullptr ? **native : Record();
  record.__set_database(table.name.database);
  record.__set_name(table.name.table);
  update(record, &Record::type, &Record::__set_type, table.type);
  update(record, &Record::owner, &Record::__set_owner, table.owner);
  record.__set_partition_keys(to_records(table.partition_keys, record.partition_keys));
  record.__set_parameters({table.parameters.begin(), table.parameters.end()});
  record.__isset.storage = true;
  record.storage.serde.parameters.clear();
  overlay(record.storage, table, table.location);
  return record;
}

Partition to_partition(const Table& table, const wire::hms::Partition& record) {
  const wire::hms::Storage& storage = record.storage;
  return {.values = stored_values(record.values),
          .path = partition_path(table, storage.location),
          .stale = is_stale(table, to_columns(storage.columns), to_formats(storage))};
}

void overlay(wire::hms::Storage& storage, const Table& table, const std::string& location) {
  using wire::hms::Serde;
  using wire::hms::Storage;
  storage.__set_columns(to_records(table.columns, storage.columns));
  update(storage, &Storage::location, &Storage::__set_location, location);
  update(storage, &Storage::input_format, &Storage::__set_input_format, table.formats.input);
  update(storage, &Storage::output_format, &Storage::__set_output_format, table.formats.output);
  storage.__isset.serde = true;
  update(storage.serde, &Serde::library, &Serde::__set_library, table.formats.serde);
  storage.serde.__isset.parameters = true;
  for (const auto& [key, value] : table.serde_parameters) {
    storage.serde.parameters[key] = value;
  }
}

std::size_t partitions_per_call(const Table& table) {
  constexpr std::size_t kCallBytes = std::size_t{16} << 20U;
  std::size_t bytes = sizeof(wire::hms::Partition) + table.location.size();
  for (const Column& column : table.columns) {
    bytes +=
        sizeof(wire::hms::Column) + column.name.size() + column.type.size() + column.comment.size();
  }
  for (const auto& [key, value] : table.serde_parameters) {
    bytes += key.size() + value.size();
  }
  return std::max<std::size_t>(kCallBytes / bytes, 1);
}

}  // namespace metasync::catalog::hms
