#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/catalog/operations.h"

/// The events of a metastore's notification log.
namespace metasync::catalog {

inline constexpr std::string_view kPlainMessages = "json-0.2";
/// In Base64. It is the default from Hive 4 on.
inline constexpr std::string_view kGzipMessages = "gzip(json-2.0)";

struct StoredEvent {
  std::int64_t id = 0;
  std::string type;     // Such as "ADD_PARTITION".
  std::string catalog;  // Empty before Hive 3.
  TableName name;
  std::string format;
  std::string message;
};

/// Appends what the event says of the entries in `catalog`: at least one item, for its id.
void append_notifications(const StoredEvent& event, std::string_view catalog,
                          std::vector<Notification>& notifications);

/// A message's JSON, or as much of it as can be had from its start or from a damaged one.
[[nodiscard]] std::string decode_message(std::string_view format, std::string message);
[[nodiscard]] std::string encode_message(std::string_view format, std::string json);

}  // namespace metasync::catalog
