#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hiveql/statement.h"

namespace metasync::catalog::hiveql {

/// The clause that names one partition, and the settings under which Hive reads it as meant.
struct PartitionSpec {
  std::string text;  // "PARTITION (`city`='oslo')".
  std::vector<Setting> settings;
};

/// Nullopt if one value needs an escape while another would be rewritten by the type check.
[[nodiscard]] std::optional<PartitionSpec> find_spec(const Table& table,
                                                     const PartitionValues& values);
/// As `find_spec`, throwing CatalogRefusal if there is none.
[[nodiscard]] PartitionSpec spec_of(const Table& table, const PartitionValues& values);

/// The clause with no escapes, as the old name in a renaming needs. Nullopt if a value needs one.
[[nodiscard]] std::optional<PartitionSpec> raw_spec(const Table& table,
                                                    const PartitionValues& values);
/// The clause for a DROP, whose values are expressions: Hive converts each to its key's type.
[[nodiscard]] std::string drop_spec(const Table& table, const PartitionValues& values);
/// A WHERE condition that this partition meets, as may others whose values convert alike.
[[nodiscard]] std::string condition(const Table& table, const PartitionValues& values);

[[nodiscard]] bool is_integer(const Column& key);
/// Whether Hive surely gives back this text after converting it to the key's type.
[[nodiscard]] bool survives_conversion(const Column& key, std::string_view value);

}  // namespace metasync::catalog::hiveql
