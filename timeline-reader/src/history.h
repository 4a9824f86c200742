#pragma once

#include <map>
#include <string>

#include "metasync/lake/table.h"
#include "src/instant_details.h"

namespace metasync::lake {

/// One listing of a table's timeline, and the content of its instants, each read when first needed.
class History {
 public:
  explicit History(Table table);

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }

  /// Of a completed instant. Stays valid as long as this object.
  [[nodiscard]] const InstantDetails& details(const Instant& instant, Detail detail);
  /// What a completed instant did to one partition.
  [[nodiscard]] const PartitionEffect& effect(const Instant& instant, const std::string& partition,
                                              Detail detail);

  /// The full name of an instant's file, for messages.
  [[nodiscard]] std::string describe(const Instant& instant) const;

 private:
  Table table_;
  Timeline timeline_;
  std::map<std::pair<std::string, Detail>, InstantDetails> details_;  // By file name.
};

/// The content of a listed file of the timeline, within the limit; nullopt if it has gone.
[[nodiscard]] std::optional<std::string> read_timeline_file(const Table& table,
                                                            std::string_view folder,
                                                            const Entry& file);

}  // namespace metasync::lake
