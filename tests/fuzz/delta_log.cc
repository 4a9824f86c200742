#include "support/lake/delta_log.h"

#include <algorithm>

#include <arrow/io/memory.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include "metasync/errors.h"
#include "metasync/lake/delta.h"
#include "metasync/source/hive_types.h"
#include "support/lake/memory_lake.h"
#include "targets.h"

namespace metasync::fuzz {
namespace {

using Log = writer::DeltaLog;

/// The input is a file's name in the log, a line's end, and its bytes.
bool run_delta_log(std::string_view input) try {
  writer::MemoryLake lake;
  Log log(lake);
  log.create({Log::field("id", "long")});
  log.commit_until(2);
  const std::string_view name = input.substr(0, input.find('\n'));
  if (name.empty() || name.contains('/') || name.size() == input.size()) {
    return false;
  }
  lake.write(std::format("_delta_log/{}", name), input.substr(name.size() + 1));
  const lake::delta::Table table(Location(lake.location()), lake.storage());
  const lake::delta::CommitFile last = table.latest_commits().back();
  std::ignore = table.read_commit(last);
  const lake::Schema schema = table.read_definition(last.version).schema;
  require(!schema.empty());
  for (const lake::Field& field : schema) {
    require(!source::to_hive_type(field, true).text().empty());
  }
  return true;
} catch (const LakeError&) {
  return false;
}

/// Its one row has both actions.
std::string parquet_checkpoint(const std::string& schema) {
  using parquet::Repetition;
  using parquet::schema::GroupNode;
  using parquet::schema::PrimitiveNode;
  const auto action = [](const char* name, const char* field, parquet::Type::type type) {
    return GroupNode::Make(name, Repetition::OPTIONAL,
                           {PrimitiveNode::Make(field, Repetition::REQUIRED, type)});
  };
  const auto root = GroupNode::Make("row", Repetition::REQUIRED,
                                    {action("metaData", "schemaString", parquet::Type::BYTE_ARRAY),
                                     action("protocol", "minReaderVersion", parquet::Type::INT32)});
  const auto sink = arrow::io::BufferOutputStream::Create().ValueOrDie();
  const auto file =
      parquet::ParquetFileWriter::Open(sink, std::static_pointer_cast<GroupNode>(root));
  parquet::RowGroupWriter& group = *file->AppendRowGroup();
  const std::int16_t level = 1;
  const parquet::ByteArray text(schema);
  const std::int32_t version = 1;
  dynamic_cast<parquet::ByteArrayWriter&>(*group.NextColumn())
      .WriteBatch(1, &level, nullptr, &text);
  dynamic_cast<parquet::Int32Writer&>(*group.NextColumn()).WriteBatch(1, &level, nullptr, &version);
  file->Close();
  return sink->Finish().ValueOrDie()->ToString();
}

std::vector<std::string> delta_log_seeds() {
  const auto file = [](std::string_view suffix, std::string_view bytes) {
    return std::format("{:020}{}\n{}", 2, suffix, bytes);
  };
  const std::string inner = Log::record({Log::field("n", "decimal(9,2)", "A note")});
  const std::string actions =
      Log::protocol("variantType") +
      Log::metadata({Log::field("v", "variant"), Log::field("s", inner),
                     Log::field("a", R"({"type":"array","elementType":"interval day"})"),
                     Log::field("m", R"({"type":"map","keyType":"byte","valueType":"void"})")});
  std::vector seeds{
      file(".json", actions + R"({"commitInfo":{"timestamp":5,"operation":"WRITE"}})"),
      file(".checkpoint.a1.json", actions), file(".checkpoint.parquet", parquet_checkpoint(inner)),
      file(".checkpoint.0000000001.0000000001.parquet", parquet_checkpoint(inner)),
      std::string("_last_checkpoint\n{\"version\":2,\"size\":3}")};
  require(std::ranges::all_of(seeds, run_delta_log));
  return seeds;
}

}  // namespace

const Target kDeltaLog{"delta_log", run_delta_log, delta_log_seeds};

}  // namespace metasync::fuzz
