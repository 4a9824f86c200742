#include <format>

#include "job_builder.h"
#include "metasync/errors.h"
#include "metasync/location.h"
#include "metasync/safe_text.h"
#include "metasync/text.h"

namespace metasync::config {
namespace {

bool is_absolute(std::string_view text) {
  const std::size_t slash = text.find('/');
  return slash == 0 || (slash != std::string_view::npos && text[slash - 1] == ':' &&
                        !text.substr(0, slash).contains('='));
}

/// A folder's name may hold "=", so the one that parts the two is the one before a location.
std::pair<std::string, std::string> split_alias(std::string_view line) {
  for (std::size_t at = line.find('='); at != std::string_view::npos; at = line.find('=', at + 1)) {
    if (is_absolute(text::trim(line.substr(at + 1)))) {
      return {std::string(line.substr(0, at)), std::string(line.substr(at + 1))};
    }
  }
  return {};
}

void apply_location_map(JobBuilder& draft, const Value& value) {
  std::vector<std::pair<std::string, std::string>> pairs(value.pairs.begin(), value.pairs.end());
  for (const std::string& line : text::split_list(value.text, '\n')) {
    pairs.push_back(split_alias(line));
  }
  for (const auto& [read, registered] : pairs) {
    const engine::LocationAlias alias{std::string(text::trim(read)),
                                      std::string(text::trim(registered))};
    if (alias.read.empty() || !is_absolute(alias.registered)) {
      throw ConfigError(std::format(
          "{} takes the folder that is read and its full location for the catalog, such as "
          "/mnt/lake=s3a://pond/lake.",
          value.origin));
    }
    if (redact(alias.registered) != alias.registered) {
      throw ConfigError(std::format(
          "{} holds a credential, which every reader of the catalog would see. Remove it.",
          value.origin));
    }
    for (const engine::LocationAlias& other : draft.table.location_map) {
      if (Location(other.read).same_as(Location(alias.read)) &&
          !Location(other.registered).same_as(Location(alias.registered))) {
        throw ConfigError(
            std::format("{} maps {:?} to two locations. Keep one.", value.origin, alias.read));
      }
    }
    draft.table.location_map.push_back(alias);
  }
}

constexpr auto kSettings = std::to_array<Setting>({
    {.group = Group::storage,
     .name = "location_map",
     .kind = Kind::properties,
     .placeholder = "PATH=LOCATION",
     .help = "A table that is read under PATH is registered under LOCATION, as for a mounted "
             "bucket. The longest PATH that fits counts.",
     .apply = apply_location_map},
    {.name = "storage_parallel",
     .kind = Kind::number,
     .fallback = "64",
     .help = "How many listings of a table are under way at once.",
     .apply = [](JobBuilder& d, const Value& v) { d.process.stores.parallel = v.number(1, 1024); }},
    {.name = "storage_retry_time",
     .kind = Kind::duration,
     .fallback = "20s",
     .help = "How long a throttled or broken request to S3, GCS or WebHDFS is tried again.",
     .apply = [](JobBuilder& d, const Value& v) { d.process.stores.retry_time = v.duration(); }},
    {.name = "use_libhdfs",
     .help = "Read hdfs locations through Hadoop's Java client, even where hdfs-site.xml gives "
             "WebHDFS's address.",
     .apply = [](JobBuilder& d, const Value& v) { d.process.stores.use_libhdfs = v.boolean(); }},
});

}  // namespace

std::span<const Setting> storage_settings() { return kSettings; }

}  // namespace metasync::config
