#include <charconv>
#include <cstdint>
#include <optional>

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/column_writer.h>
#include <parquet/exception.h>
#include <parquet/file_writer.h>

#include "support/lake/records.h"

namespace metasync::writer {
namespace {

parquet::schema::NodePtr column_node(const Column& column) {
  static const std::map<std::string, parquet::Type::type> kTypes = {
      {"boolean", parquet::Type::BOOLEAN}, {"int", parquet::Type::INT32},
      {"long", parquet::Type::INT64},      {"float", parquet::Type::FLOAT},
      {"double", parquet::Type::DOUBLE},   {"string", parquet::Type::BYTE_ARRAY},
      {"bytes", parquet::Type::BYTE_ARRAY}};
  return parquet::schema::PrimitiveNode::Make(
      column.name, parquet::Repetition::OPTIONAL, kTypes.at(column.type),
      column.type == "string" ? parquet::ConvertedType::UTF8 : parquet::ConvertedType::NONE);
}

template <typename Value>
std::optional<Value> parse(const std::string& text) {
  if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
    return parquet::ByteArray(text);
  } else if constexpr (std::is_same_v<Value, bool>) {
    return text == "true" || text == "false" ? std::optional(text == "true") : std::nullopt;
  } else {
    Value value{};
    const char* end = std::to_address(text.end());
    const auto result = std::from_chars(text.data(), end, value);
    return result.ec == std::errc{} && result.ptr == end ? std::optional(value) : std::nullopt;
  }
}

template <typename Writer>
void write_cells(parquet::ColumnWriter& out, const Records& records, const std::string& column) {
  using Value = Writer::T;
  for (const auto& row : records.rows) {
    const auto cell = row.find(column);
    const auto parsed = cell == row.end() ? std::nullopt : parse<Value>(cell->second);
    const std::int16_t is_present = parsed ? 1 : 0;
    const Value value = parsed.value_or(Value{});
    static_cast<Writer&>(out).WriteBatch(1, &is_present, nullptr, &value);
  }
}

void write_column(parquet::ColumnWriter& out, const Records& records, const std::string& column) {
  switch (out.type()) {
    case parquet::Type::BOOLEAN:
      write_cells<parquet::BoolWriter>(out, records, column);
      break;
    case parquet::Type::INT32:
      write_cells<parquet::Int32Writer>(out, records, column);
      break;
    case parquet::Type::INT64:
      write_cells<parquet::Int64Writer>(out, records, column);
      break;
    case parquet::Type::FLOAT:
      write_cells<parquet::FloatWriter>(out, records, column);
      break;
    case parquet::Type::DOUBLE:
      write_cells<parquet::DoubleWriter>(out, records, column);
      break;
    default:
      write_cells<parquet::ByteArrayWriter>(out, records, column);
  }
}

}  // namespace

std::string encode_parquet(const Records& records) {
  parquet::schema::NodeVector nodes;
  for (const Column& column : records.columns) {
    nodes.push_back(column_node(column));
  }
  const auto root = std::static_pointer_cast<parquet::schema::GroupNode>(
      parquet::schema::GroupNode::Make("row", parquet::Repetition::REQUIRED, nodes));
  const auto sink = arrow::io::BufferOutputStream::Create().ValueOrDie();
  const auto file = parquet::ParquetFileWriter::Open(
      sink, root, parquet::WriterProperties::Builder().disable_dictionary()->build(),
      arrow::key_value_metadata({"parquet.avro.schema", "writer.model.name"},
                                {records.schema, "avro"}));
  parquet::RowGroupWriter* group = file->AppendRowGroup();
  for (const Column& column : records.columns) {
    write_column(*group->NextColumn(), records, column.name);
  }
  file->Close();
  return sink->Finish().ValueOrDie()->ToString();
}

}  // namespace metasync::writer
