#include <algorithm>
#include <format>

#include "metasync/gzip.h"
#include "metasync/lake/index_check.h"
#include "support/lake/avro.h"
#include "support/lake/memory_lake.h"
#include "targets.h"

namespace metasync::fuzz {
namespace {

using writer::Json;

constexpr std::string_view kTime = "20240101000000000";
constexpr std::string_view kSchema =
    R"({"type":"record","name":"r","fields":[{"name":"key","type":"string"},)"
    R"({"name":"filesystemMetadata","type":{"type":"map","values":)"
    R"({"type":"record","name":"f","fields":[{"name":"isDeleted","type":"boolean"}]}}}]})";

std::string number(std::size_t value, std::size_t bytes) {
  std::string text(bytes, '\0');
  for (; value > 0; value >>= 8U) {
    text[--bytes] = static_cast<char>(value);
  }
  return text;
}

std::string varint(std::size_t value) {
  return value < 0x80 ? number(value, 1) : number((value & 0x7FU) | 0x80U, 1) + varint(value >> 7U);
}

std::string delimited(std::string_view bytes) { return varint(bytes.size()).append(bytes); }

Json record(std::string_view key, std::string_view group, bool is_deleted) {
  const std::string name = std::format("{}_0-0-0_{}.parquet", group, kTime);
  return {{"key", key}, {"filesystemMetadata", {{name, {{"isDeleted", is_deleted}}}}}};
}

std::string hfile(const std::string& value, bool compressed) {
  const auto block = [&](std::string magic, const std::string& content) {
    const std::string stored = compressed ? gzip(content) : content;
    return magic.append(number(stored.size(), 4) + number(content.size(), 4) + number(0, 17) +
                        stored);
  };
  const std::string data = block("DATABLK*", number(3, 4) + number(value.size(), 4) + number(1, 2) +
                                                 "a" + value + number(0, 1));
  const std::string pair = "\n" + delimited("schema") + "\x12" + delimited(kSchema);
  std::string trailer =
      "TRABLK\"$" + delimited("\x08" + varint(data.size()) + "\x10" + varint(data.size()) +
                              "8\x01`" + varint(compressed ? 1 : 2));
  trailer.resize(4092);
  return data + block("FILEINF2", "PBUF" + delimited("\n" + delimited(pair))) + trailer +
         number(3, 4);
}

/// The input is a log file or, if it does not start as one, a base file.
bool run_metadata_file(std::string_view input) {
  writer::MemoryLake lake;
  lake.write(".hoodie/hoodie.properties",
             "hoodie.table.name=t\nhoodie.table.metadata.partitions=files");
  lake.write(std::format(".hoodie/{}.commit", kTime), "");
  lake.write(std::format(".hoodie/metadata/.hoodie/{}.deltacommit", kTime), "");
  lake.write(input.starts_with('#')
                 ? std::format(".hoodie/metadata/files/.files-0_{}.log.1_0-0-0", kTime)
                 : std::format(".hoodie/metadata/files/files-0_0-0-0_{}.hfile", kTime),
             input);
  const auto check = lake::check_file_index({Location(lake.location()), lake.storage()});
  require(!check || (check->in_both == 0 && check->only_stored.empty()));
  return check && !check->only_indexed.empty();
}

std::vector<std::string> metadata_file_seeds() {
  const writer::AvroEncoder avro(Json::parse(kSchema));
  const std::string value = avro.datum(record("", "f", false));
  const std::string time(kTime);
  std::vector seeds{hfile(value, false), hfile(value, true),
                    avro.log_block({record("a", "f", false), record("b", "g", false)}, time) +
                        avro.log_block({record("a", "f", true)}, time)};
  require(std::ranges::all_of(seeds, run_metadata_file));
  return seeds;
}

}  // namespace

const Target kMetadataFile{"metadata_file", run_metadata_file, metadata_file_seeds};

}  // namespace metasync::fuzz
