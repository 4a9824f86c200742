#include "glue/records.h"

#include <map>
#include <memory>
#include <ranges>
#include <span>

#include "glue/api.h"
#include "glue/rules.h"
#include "metasync/catalog/partitions.h"
#include "metasync/system.h"
#include "metasync/text.h"

namespace metasync::catalog::glue {
namespace {

/// Shared, since tables are copied freely.
using Native = std::shared_ptr<const Json>;

/// Glue holds a comment on one line. Those that had more are also kept whole in this parameter, by
/// column, or every run would find them changed.
constexpr const char* kWholeCommentsKey = "metasync.comments";

/// Hive's parameter for what Glue calls a table's description.
constexpr const char* kTableCommentKey = "comment";

const Json& native_of(const Table& table) {
  static const Json none = Json::object();
  const auto* native = std::any_cast<Native>(&table.native);
  return native != nullptr ? **native : none;
}

Json only(const Json& record, std::span<const char* const> names) {
  Json kept = Json::object();
  for (const char* name : names) {
    if (const auto found = record.find(name); found != record.end() && !found->is_null()) {
      kept[name] = *found;
    }
  }
  return kept;
}

/// Glue takes no empty name.
void put(Json& record, const char* name, const std::string& value) {
  if (!value.empty()) {
    record[name] = value;
  } else if (!text_at(record, name).empty()) {
    record.erase(name);
  }
}

std::vector<Column> to_columns(const Json& records) {
  std::vector<Column> columns;
  for (const Json& record : records) {
    columns.push_back({.name = text::lower(text_at(record, "Name")),
                       .type = text_at(record, "Type"),
                       .comment = text_at(record, "Comment")});
  }
  return columns;
}

Json to_records(const std::vector<Column>& columns, const Json& old) {
  std::map<std::string, const Json*> by_name;
  for (const Json& record : old) {
    by_name.emplace(text::lower(text_at(record, "Name")), &record);
  }
  Json records = Json::array();
  for (const Column& column : columns) {
    const std::string name = text::lower(column.name);
    const auto same = by_name.find(name);
    Json record = same == by_name.end() ? Json::object({{"Name", name}}) : *same->second;
    put(record, "Type", column.type);
    put(record, "Comment", on_one_line(column.comment));
    records.push_back(std::move(record));
  }
  return records;
}

Formats to_formats(const Json& storage) {
  return {.input = text_at(storage, "InputFormat"),
          .output = text_at(storage, "OutputFormat"),
          .serde = text_at(object_at(storage, "SerdeInfo"), "SerializationLibrary")};
}

Json overlaid(Json storage, const Table& table, std::string_view location) {
  storage["Columns"] = to_records(table.columns, list_at(storage, "Columns"));
  put(storage, "Location", with_plain_s3(location));
  put(storage, "InputFormat", table.formats.input);
  put(storage, "OutputFormat", table.formats.output);
  Json serde = object_at(storage, "SerdeInfo");
  put(serde, "SerializationLibrary", table.formats.serde);
  Json parameters = object_at(serde, "Parameters");
  parameters.update(Json(table.serde_parameters));
  serde["Parameters"] = std::move(parameters);
  storage["SerdeInfo"] = std::move(serde);
  return storage;
}

void keep_whole_comments(const Table& table, Json& parameters) {
  Json whole = Json::object();
  for (const std::vector<Column>* columns : {&table.columns, &table.partition_keys}) {
    for (const Column& column : *columns) {
      if (on_one_line(column.comment) != column.comment) {
        whole[text::lower(column.name)] = column.comment;
      }
    }
  }
  if (!whole.empty()) {
    parameters[kWholeCommentsKey] = whole.dump();
  }
}

void restore_whole_comments(Table& table) {
  const auto kept = table.parameters.extract(kWholeCommentsKey);
  if (kept.empty()) {
    return;
  }
  const Json whole = Json::parse(kept.mapped(), nullptr, /*allow_exceptions=*/false);
  for (std::vector<Column>* columns : {&table.columns, &table.partition_keys}) {
    for (Column& column : *columns) {
      // Unless someone has written another since.
      if (const auto found = whole.find(column.name);
          found != whole.end() && on_one_line(as_text(*found)) == column.comment) {
        column.comment = as_text(*found);
      }
    }
  }
}

}  // namespace

Properties to_properties(const Json& record) {
  Properties properties;
  for (const auto& [key, value] : object_at(record, "Parameters").items()) {
    properties.emplace(key, as_text(value));
  }
  return properties;
}

Json database_input(const Json& record, const Properties& parameters) {
  Json input = only(record, kDatabaseInputFields);
  input["Parameters"] = parameters;
  return input;
}

Table to_table(const TableName& name, Json record) {
  const Json& storage = object_at(record, "StorageDescriptor");
  Table table{.name = name,
              .type = text_at(record, "TableType"),
              .owner = text_at(record, "Owner"),
              .location = text_at(storage, "Location"),
              .columns = to_columns(list_at(storage, "Columns")),
              .partition_keys = to_columns(list_at(record, "PartitionKeys")),
              .formats = to_formats(storage),
              .serde_parameters = to_properties(object_at(storage, "SerdeInfo")),
              .parameters = to_properties(record)};
  restore_whole_comments(table);
  if (std::string description = text_at(record, "Description"); !description.empty()) {
    table.parameters.try_emplace(kTableCommentKey, std::move(description));
  }
  table.native = std::make_shared<const Json>(std::move(record));
  return table;
}

Json table_input(const Table& table, const Table& base) {
  const Json& old = native_of(base);
  Json input = only(old, kTableInputFields);
  input["Name"] = table.name.table;
  put(input, "TableType", table.type);
  put(input, "Owner", table.owner);
  input["PartitionKeys"] = to_records(table.partition_keys, list_at(old, "PartitionKeys"));
  input["Parameters"] = table.parameters;
  if (const auto comment = table.parameters.find(kTableCommentKey);
      comment != table.parameters.end() && !comment->second.empty() &&
      comment->second == text_at(old, "Description") &&
      !object_at(old, "Parameters").contains(kTableCommentKey)) {
    input["Parameters"].erase(kTableCommentKey);  // It only stood for the description.
  }
  keep_whole_comments(table, input["Parameters"]);
  Json storage = overlaid(object_at(old, "StorageDescriptor"), table, table.location);
  storage["SerdeInfo"]["Parameters"] = table.serde_parameters;
  input["StorageDescriptor"] = std::move(storage);
  return input;
}

std::string version_of(const Table& table) { return text_at(native_of(table), "VersionId"); }

PartitionValues values_at(const Json& record, const char* list) {
  auto values =
      list_at(record, list) | std::views::transform(as_text) | std::ranges::to<std::vector>();
  return stored_values(std::move(values));
}

Partition to_partition(const Table& table, const Json& record) {
  const Json& storage = object_at(record, "StorageDescriptor");
  const std::string location = text_at(storage, "Location");
  return {.values = values_at(record, "Values"),
          .path = partition_path(table, location),
          .stale = with_plain_s3(location) != location ||
                   is_stale(table, to_columns(list_at(storage, "Columns")), to_formats(storage))};
}

Json model_partition(const Table& table) {
  Json storage = overlaid(object_at(native_of(table), "StorageDescriptor"), table, table.location);
  storage.erase("AdditionalLocations");
  return Json::object({{"StorageDescriptor", std::move(storage)}});
}

Json partition_input(const Table& table, const Partition& partition, const Json& record) {
  Json input = only(record, kPartitionInputFields);
  input["Values"] = stored_values(partition.values);
  input["StorageDescriptor"] = overlaid(object_at(record, "StorageDescriptor"), table,
                                        partition_location(table, partition.path));
  return input;
}

Json touched_input(const Json& record) {
  Json input = only(record, kPartitionInputFields);
  input["Parameters"][std::string(kDdlTimeKey)] = std::to_string(seconds_now());
  return input;
}

}  // namespace metasync::catalog::glue
