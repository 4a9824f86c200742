#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "metasync/errors.h"
#include "metasync/lake/snapshot.h"
#include "support/lake/memory_lake.h"
#include "support/lake/table_writer.h"

namespace metasync::lake {

inline Table table_in(const writer::MemoryLake& lake) {
  return {Location(lake.location()), lake.storage()};
}

/// Matches a call that throws a LakeError with each of these in its message.
template <typename... Parts>
auto fails_with(const Parts&... parts) {
  return testing::ThrowsMessage<LakeError>(testing::AllOf(testing::HasSubstr(parts)...));
}

/// A merge-on-read table by city, in each timeline layout.
class BothLayouts : public testing::TestWithParam<int> {
 protected:
  Snapshot snapshot() { return Snapshot(table_in(lake)); }
  std::vector<std::string> live() { return snapshot().live_partitions(); }

  writer::MemoryLake lake;
  writer::TableWriter table{
      lake, {.version = GetParam(), .merge_on_read = true, .partition_fields = {"city"}}};
};

}  // namespace metasync::lake
