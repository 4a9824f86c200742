#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <utility>

#include <nlohmann/json.hpp>

#include "metasync/catalog/entry.h"
#include "metasync/catalog/publisher.h"
#include "metasync/text.h"
#include "source/avro_text.h"
#include "source/delta/source.h"

namespace metasync::source::delta {
namespace {

using Json = nlohmann::json;
using lake::delta::CommitFile;
using lake::delta::Version;

/// Past this many new commits, it costs less to read the table's definition than them all.
constexpr std::size_t kMostCommitsRead = 32;

std::vector<Commit> commits_of(std::span<const CommitFile> files) {
  std::vector<Commit> commits;
  for (const CommitFile& file : files) {
    commits.push_back({.id = lake::delta::to_digits(file.version), .written = file.modified});
  }
  return commits;
}

/// Delta's readers take the partitions from the log, so no path is ever asked about.
class KeysOnly final : public Partitioning {
 public:
  explicit KeysOnly(std::vector<PartitionKey> keys) : keys_(std::move(keys)) {}

  std::vector<PartitionKey> keys() const override { return keys_; }
  std::expected<catalog::PartitionValues, std::string> values_at(
      std::string_view /*path*/) const override {
    return std::unexpected("A Delta table has no partitions in the catalog.");
  }

 private:
  std::vector<PartitionKey> keys_;
};

class DeltaSnapshot final : public Snapshot {
 public:
  explicit DeltaSnapshot(const lake::delta::Table& table)
      : table_(table), files_(table.latest_commits()), commits_(commits_of(files_)) {}

  const std::vector<Commit>& commits() const override { return commits_; }
  const lake::Schema& schema() override { return definition().schema; }
  Paths live_partitions() override { return {}; }

  std::optional<std::string> last_commit_key() override {
    return std::format("{}-{}", commits_.back().id, digest_of(files_.back()));
  }

  // A metastore can't change an entry's keys, and REPLACE TABLE can change a table's, so a new
  // entry has none. One from Athena or Glue's crawler keeps those that the table has.
  std::unique_ptr<Partitioning> partitioning(const MappingSettings& /*mapping*/,
                                             const std::optional<catalog::Table>& entry,
                                             bool /*dashes*/) override {
    std::vector<PartitionKey> keys;
    for (const catalog::Column& key : entry.value_or(catalog::Table()).partition_keys) {
      for (const std::string& column : definition().partition_columns) {
        if (text::equal_ignoring_case(column, key.name)) {
          keys.push_back({.name = column});
        }
      }
    }
    return std::make_unique<KeysOnly>(std::move(keys));
  }

  Cursor cursor(const Cursor& /*before*/) override {
    return Json{{"version", files_.back().version}, {"digest", digest_of(files_.back())}}.dump();
  }

  Changes changes_since(const Cursor& cursor) override {
    const Json json = Json::parse(cursor, nullptr, /*allow_exceptions=*/false);
    if (!json.contains("version") || !json.at("version").is_number_unsigned() ||
        !json.contains("digest")) {
      return {.unknown_because = "the sync state is not one of a Delta table"};
    }
    const std::span<const CommitFile> files = files_from(json.at("version").get<Version>());
    if (files.empty() || json.at("digest") != digest_of(files.front())) {
      return {.unknown_because = "the log no longer has the last synced commit",
              .commits = commits_};
    }
    const std::span<const CommitFile> unseen = files.subspan(1);
    const auto changes_definition = [&](const CommitFile& file) {
      return read(file).changes_definition;
    };
    return {.commits = commits_of(unseen),
            .has_completed_work = !unseen.empty(),
            .needs_reading = unseen.size() > kMostCommitsRead ||
                             std::ranges::any_of(unseen, changes_definition)};
  }

  bool has_whole_history() override { return files_.front().version == 0; }

  std::string comment() override { return definition().description; }

  catalog::Properties parameters() override {
    return {{std::string(catalog::kSparkProviderKey), "delta"},
            {std::string(catalog::kTableTypeKey), "delta"}};
  }

  catalog::Properties description(const MappingSettings& /*mapping*/) override {
    return {{std::string(catalog::kAvroSchemaKey), to_avro_schema(schema(), "row", "delta")}};
  }

  Operation operation_of(const Commit& commit) override {
    const CommitFile file{.version = text::to_integer(commit.id).value()};
    return read(file).changes_definition ? Operation::alter_schema : Operation::write;
  }

  std::vector<Time> creation_times(Time /*now*/) override {
    return has_whole_history() ? std::vector{commits_.front().written} : std::vector<Time>();
  }

 private:
  const lake::delta::Definition& definition() {
    return *(definition_ ? definition_
                         : definition_ = table_.read_definition(files_.back().version));
  }

  const lake::delta::Commit& read(const CommitFile& file) {
    if (!read_.contains(file.version)) {
      read_.emplace(file.version, table_.read_commit(file));
    }
    return read_.at(file.version);
  }

  const std::string& digest_of(const CommitFile& file) {
    if (!digests_.contains(file.version)) {
      digests_.emplace(file.version, table_.digest_of(file));
    }
    return digests_.at(file.version);
  }

  /// Empty unless the log has each commit from `first` to this snapshot's.
  std::span<const CommitFile> files_from(Version first) {
    const Version last = files_.back().version;
    if (first < 0 || first > last) {
      return {};
    }
    if (first < files_.front().version && (older_.empty() || first < older_.front().version)) {
      older_ = table_.commits_from(first);
    }
    const std::vector<CommitFile>& all = first < files_.front().version ? older_ : files_;
    const std::span<const CommitFile> files(
        std::ranges::lower_bound(all, first, {}, &CommitFile::version),
        std::ranges::upper_bound(all, last, {}, &CommitFile::version));
    return std::ssize(files) == last - first + 1 ? files : std::span<const CommitFile>();
  }

  const lake::delta::Table& table_;
  std::vector<CommitFile> files_;
  std::vector<Commit> commits_;
  std::vector<CommitFile> older_;  // Listed only for a cursor that is before `files_`.
  std::map<Version, lake::delta::Commit> read_;
  std::map<Version, std::string> digests_;
  std::optional<lake::delta::Definition> definition_;
};

}  // namespace

std::unique_ptr<Snapshot> make_snapshot(const lake::delta::Table& table) {
  return std::make_unique<DeltaSnapshot>(table);
}

}  // namespace metasync::source::delta
