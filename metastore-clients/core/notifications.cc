#include "core/notifications.h"

#include <algorithm>
#include <array>
#include <utility>

#include <nlohmann/json.hpp>

#include "metasync/base64.h"
#include "metasync/catalog/partitions.h"
#include "metasync/gzip.h"
#include "metasync/text.h"

namespace metasync::catalog {
namespace {

using Json = nlohmann::ordered_json;  // A partition's values come in the order of its keys.
using Kind = Notification::Kind;

constexpr std::size_t kLongestMessage = std::size_t{64} << 20U;

constexpr auto kKinds =
    std::to_array<std::pair<std::string_view, Kind>>({{"CREATE_TABLE", Kind::table},
                                                      {"ALTER_TABLE", Kind::table},
                                                      {"DROP_TABLE", Kind::table},
                                                      {"ADD_PARTITION", Kind::add_partitions},
                                                      {"ALTER_PARTITION", Kind::alter_partitions},
                                                      {"DROP_PARTITION", Kind::drop_partitions}});

PartitionValues values_in(const Json& by_key) {
  PartitionValues values;
  for (const Json& value : by_key) {
    values.push_back(value.get<std::string>());
  }
  return stored_values(std::move(values));
}

std::vector<PartitionValues> partitions_in(const Json& message) {
  if (!message.contains("keyValues")) {
    std::vector<PartitionValues> partitions;
    std::ranges::transform(message.at("partitions"), std::back_inserter(partitions), values_in);
    return partitions;
  }
  // Only the new record, in Thrift's JSON, tells whether the partition was renamed.
  const Json after = Json::parse(message.at("partitionObjAfterJson").get<std::string>());
  Json values = after.at("1").at("lst");
  values.erase(0);  // The type of the list's items,
  values.erase(0);  // and their number.
  std::vector partitions{values_in(message.at("keyValues")), values_in(values)};
  partitions.resize(partitions.front() == partitions.back() ? 1 : 2);
  return partitions;
}

}  // namespace

void append_notifications(const StoredEvent& event, std::string_view catalog,
                          std::vector<Notification>& notifications) {
  const auto* known = std::ranges::find(kKinds, event.type, [](auto& pair) { return pair.first; });
  Notification told{.id = event.id,
                    .name = {text::lower(event.name.database), text::lower(event.name.table)}};
  if (known != kKinds.end() && (event.catalog.empty() || text::lower(event.catalog) == catalog)) {
    told.kind = known->second;
  }
  try {
    if (event.type == "ALTER_TABLE" || told.kind > Kind::table) {
      const Json message = Json::parse(decode_message(event.format, event.message));
      const TableName before{text::lower(message.at("db").get<std::string>()),
                             text::lower(message.at("table").get<std::string>())};
      if (told.kind > Kind::table) {
        told.partitions = partitions_in(message);
      } else if (before != told.name) {
        notifications.push_back({.id = told.id, .kind = told.kind, .name = before});
      }
    }
  } catch (const Json::exception&) {
    told.partitions.clear();
  }
  notifications.push_back(std::move(told));
}

std::string decode_message(std::string_view format, std::string message) {
  return format == kGzipMessages ? gunzip(from_base64(message), kLongestMessage).bytes
                                 : std::move(message);
}

std::string encode_message(std::string_view format, std::string json) {
  return format == kGzipMessages ? to_base64(gzip(json)) : std::move(json);
}

}  // namespace metasync::catalog
