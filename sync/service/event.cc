#include "service/event.h"

#include <format>

#include <simdjson.h>

#include "metasync/text.h"

namespace metasync::service {
namespace {

constexpr std::size_t kLongestPath = 4096;

}  // namespace

std::expected<Location, std::string> location_in_event(std::string json) {
  json.reserve(json.size() + simdjson::SIMDJSON_PADDING);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document event;
  std::string_view path;
  if (parser.iterate(simdjson::padded_string_view(json)).get(event) != simdjson::SUCCESS ||
      event["basePath"].get(path) != simdjson::SUCCESS || text::trim(path).empty() ||
      path.contains('\0')) {
    return std::unexpected(
        R"(The event is not a JSON object with a path as "basePath". Send Hudi's commit callback.)");
  }
  if (path.size() > kLongestPath) {
    return std::unexpected(
        std::format(R"(The event's "basePath" is over {} bytes, the limit.)", kLongestPath));
  }
  return Location(text::trim(path));
}

}  // namespace metasync::service
