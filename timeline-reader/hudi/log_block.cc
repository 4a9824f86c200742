#include "hudi/log_block.h"

#include <format>

#include "formats/java_input.h"
#include "metasync/lake/limits.h"

namespace metasync::lake {
namespace {

constexpr std::uint64_t kLongBytes = 8;
constexpr std::uint64_t kFormatVersion = 1;

std::uint64_t last_long(std::string_view bytes) {
  return JavaInput(bytes.substr(bytes.size() - kLongBytes)).int64();
}

}  // namespace

std::uint64_t LogBlock::size_from(std::string_view lead, std::uint64_t available) {
  if (!lead.starts_with(kMagic.substr(0, lead.size()))) {
    throw Malformed("it does not start as a block of Hudi's log format does");
  }
  const std::uint64_t length = lead.size() < kLeadBytes ? 0 : last_long(lead.substr(0, kLeadBytes));
  if (length < kLongBytes || length > available - kLeadBytes) {
    throw Malformed("it is incomplete");
  }
  if (length > kMaxTimelineFileBytes) {
    throw Malformed(
        std::format("it is over {} MiB, which is the limit", kMaxTimelineFileBytes / kMebibyte));
  }
  return kLeadBytes + length;
}

bool LogBlock::is_complete(std::string_view bytes) {
  return last_long(bytes) == bytes.size() - kLongBytes;
}

LogBlock LogBlock::parse(std::string_view bytes) {
  JavaInput input(bytes.substr(kLeadBytes, bytes.size() - kLeadBytes - kLongBytes));
  if (const std::uint64_t version = input.int32(); version != kFormatVersion) {
    throw Malformed(std::format("its format has the unknown version {}", version));
  }
  LogBlock block{.type = input.int32()};
  for (std::uint64_t left = input.int32(); left > 0; --left) {
    const std::uint64_t key = input.int32();
    block.headers[key] = input.take(input.int32());
  }
  block.content = input.take(input.int64());
  return block;
}

std::string_view LogBlock::header(Header key) const {
  const auto found = headers.find(static_cast<std::uint64_t>(key));
  return found == headers.end() ? "" : found->second;
}

void LogBlock::each_record(const AvroType& schema, const std::function<void(Value&)>& visit) const {
  JavaInput input(content);
  input.int32();  // The content's own version, which has never changed its form.
  for (std::uint64_t left = input.int32(); left > 0; --left) {
    read_avro_value(input.take(input.int32()), schema, visit);
  }
  if (!input.at_end()) {
    throw Malformed("it holds more than its count of records");
  }
}

}  // namespace metasync::lake
