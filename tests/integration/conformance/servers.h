#pragma once

#include <cstdlib>
#include <optional>

#include "integration/conformance/conformance.h"
#include "metasync/catalog/connect.h"

namespace metasync::test {

/// The variable METASYNC_TEST_<name>, which ./dev test sets.
inline std::optional<std::string> test_setting(const std::string& name) {
  const char* value = std::getenv(("METASYNC_TEST_" + name).c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

/// Nullopt if there is none. test_thrift_options.py sets the options.
inline std::optional<catalog::Endpoint> test_metastore() {
  const auto uri = test_setting("METASTORE_URI");
  if (!uri) {
    return std::nullopt;
  }
  return catalog::Endpoint{.metastore_uris = {*uri},
                           .catalog_name = test_setting("CATALOG_NAME").value_or(""),
                           .framed = test_setting("FRAMED").has_value(),
                           .compact = test_setting("COMPACT").has_value()};
}

inline BackEnd::Catalog open_thrift(const std::filesystem::path& /*scratch*/) {
  const auto endpoint = test_metastore();
  return endpoint ? catalog::connect(*endpoint) : nullptr;
}

inline BackEnd::Catalog open_postgres(const std::filesystem::path& /*scratch*/) {
  const auto url = test_setting("POSTGRES_URL");
  return url ? catalog::connect(
                   {.jdbc_url = *url, .catalog_name = test_setting("CATALOG_NAME").value_or("")})
             : nullptr;
}

inline BackEnd::Catalog open_mysql(const std::filesystem::path& /*scratch*/) {
  return catalog::connect({.jdbc_url = test_setting("MYSQL_URL").value_or("")});
}

inline BackEnd::Catalog open_hiveql(const std::filesystem::path& /*scratch*/) {
  const auto url = test_setting("HIVESERVER2_URL");
  return url ? catalog::connect({.jdbc_url = *url}) : nullptr;
}

}  // namespace metasync::test
