#include "metasync/catalog/entry.h"

#include "metasync/text.h"

namespace metasync::catalog {

bool is_delta_entry(const Table& entry) {
  return text::equal_ignoring_case(entry.parameter(kSparkProviderKey), "delta") ||
         text::equal_ignoring_case(entry.parameter(kTableTypeKey), "delta");
}

std::string folder_of(std::string_view location, std::string_view path) {
  const bool stands_in = location.empty() || location.ends_with("__PLACEHOLDER__");
  return std::string(stands_in && !path.empty() ? path : location);
}

std::string folder_of(const Table& entry) {
  const auto path = entry.serde_parameters.find(kPathKey);
  return folder_of(entry.location,
                   path == entry.serde_parameters.end() ? std::string_view() : path->second);
}

}  // namespace metasync::catalog
