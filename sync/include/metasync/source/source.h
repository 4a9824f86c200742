#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/digest.h"
#include "metasync/source/snapshot.h"

namespace metasync::source {

/// One of the catalog entries that a table should have.
struct View {
  catalog::TableName name;
  catalog::Formats formats;
  catalog::Properties spark_options;  // The SerDe parameters by which Spark tells the views apart.
  std::vector<std::string> warnings;
};

/// A table in a lake, of any format. Every failure is a LakeError or a ConfigError. Safe to share
/// between threads.
class Source {
 public:
  struct Poll {
    std::uint64_t digest = 0;  // It changes whenever a sync may have something to do.
    std::optional<std::string> last_commit;
    std::optional<Time> last_completed;  // When that commit did.
  };

  virtual ~Source() = default;

  /// Such as "Hudi". In lower case it is Spark's name for the data source.
  [[nodiscard]] virtual std::string_view format() const = 0;
  /// The name that the table gives itself. The database may be empty.
  [[nodiscard]] virtual catalog::TableName name() const = 0;
  /// The entries of a table that is to be called `base`, in the order that they are synced.
  [[nodiscard]] virtual std::vector<View> views(const catalog::TableName& base,
                                                const ViewSettings& settings,
                                                const MappingSettings& mapping) const = 0;
  /// The table as it is now. It must not outlive this object.
  [[nodiscard]] virtual std::unique_ptr<Snapshot> snapshot() const = 0;

  // The rest have defaults.

  /// The view that an existing entry is.
  [[nodiscard]] virtual View view_of(const catalog::Table& entry,
                                     const MappingSettings& mapping) const;
  /// Whether an entry that no sync has written is one for a table of this format.
  [[nodiscard]] virtual bool recognizes(const catalog::Table& /*entry*/) const { return false; }
  /// Why an entry can't be this table's whoever wrote it, with the remedy, or "".
  [[nodiscard]] virtual std::string objection_to(const catalog::Table& /*entry*/) const {
    return "";
  }
  /// Changes the settings that this format can't follow, or for which it has other defaults.
  virtual void adjust(MappingSettings& /*mapping*/) const {}
  /// The Commit::id of a commit that a user names. Throws ConfigError.
  [[nodiscard]] virtual std::string commit_id(const std::string& given) const { return given; }
  /// Adds all that decides how the table is mapped, and that can change with no commit.
  virtual void add_setup(Digest& /*digest*/) const {}

  /// For the service: whether the table's set-up is still as it was when this was opened.
  [[nodiscard]] virtual bool is_current() const { return true; }
  [[nodiscard]] virtual Poll poll() const;
  /// While this stays the same, the service leaves out most polls. See Storage::change_stamp.
  [[nodiscard]] virtual std::optional<std::uint64_t> change_stamp() const { return std::nullopt; }
  /// The folder in the table where commits appear, for inotify. Empty if there is none.
  [[nodiscard]] virtual std::string commit_folder() const { return ""; }
  /// It may stop counting once it is past `enough`.
  [[nodiscard]] virtual std::size_t estimate_partitions(std::size_t /*enough*/) const { return 0; }
};

}  // namespace metasync::source
