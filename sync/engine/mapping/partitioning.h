#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/mapping/extractors.h"
#include "metasync/engine/settings.h"
#include "metasync/lake/snapshot.h"

namespace metasync::engine {

/// A table's partition keys, and how its paths give their values.
class Partitioning {
 public:
  /// Settings win over the table's config; if neither names the fields, its paths do.
  /// Throws ConfigError if the settings can't work, or the fields can't be told.
  Partitioning(const PartitionSettings& settings, lake::Snapshot& snapshot);

  /// Empty if the table is not partitioned.
  [[nodiscard]] const std::vector<lake::PartitionField>& fields() const { return fields_; }

  /// A value such as the field's time format gives, which its key's type must hold even before
  /// there is a partition. Nullopt if the field is no time.
  [[nodiscard]] std::optional<std::string> sample_value(std::size_t field) const;

  /// Throws LakeError if the path does not fit the fields.
  [[nodiscard]] catalog::Partition partition_at(std::string path) const;

  /// The values that an entry for this path may have: ours, and the still-encoded ones that Hudi's
  /// tool registers. None if the path does not fit.
  [[nodiscard]] std::vector<catalog::PartitionValues> spellings(std::string_view path) const;

 private:
  [[nodiscard]] std::optional<catalog::PartitionValues> encoded_values(std::string_view path) const;
  [[nodiscard]] catalog::PartitionValues decoded(catalog::PartitionValues values) const;

  std::string base_path_;
  std::vector<lake::PartitionField> fields_;
  std::string time_format_;
  Extractor extractor_;
  std::vector<bool> decode_;  // For each field.
};

}  // namespace metasync::engine
