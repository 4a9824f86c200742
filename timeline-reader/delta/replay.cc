// Finds a version's metaData and protocol, going back from it to a checkpoint.

#include <algorithm>
#include <array>
#include <format>

#include "delta/actions.h"
#include "delta/log_listing.h"
#include "delta/schema.h"
#include "formats/document.h"
#include "metasync/errors.h"

namespace metasync::lake::delta {
namespace {

/// The last commits are read even where a checksum or a compaction stands for them, since a fault
/// in one would stop Delta's own readers.
constexpr Version kAlwaysRead = 32;
constexpr std::int64_t kNewestReaderVersion = 3;

constexpr auto kKnownFeatures = std::to_array<std::string_view>(
    {"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "typeWidening-preview",
     "v2Checkpoint", "vacuumProtocolCheck", "variantShredding", "variantShredding-preview",
     "variantType", "variantType-preview"});

void check_protocol(const Protocol& protocol, const std::string& file) {
  constexpr std::string_view kRemedy =
      "Use a later metasync, or leave the table out with --exclude or --formats.";
  if (protocol.reader_version < 1 || protocol.reader_version > kNewestReaderVersion) {
    throw LakeError(std::format("{:?} asks for reader version {}, and metasync knows 1 to {}. {}",
                                file, protocol.reader_version, kNewestReaderVersion, kRemedy));
  }
  for (const std::string& feature : protocol.reader_features) {
    if (feature == "catalogManaged" || feature == "catalogOwned-preview") {
      throw LakeError(std::format(
          "{:?} has the feature {}, so another catalog holds the table's latest commits. Read it "
          "through that catalog, and leave it out with --exclude.",
          file, feature));
    }
  }
  for (const std::string& feature : protocol.reader_features) {
    if (!std::ranges::contains(kKnownFeatures, feature)) {
      throw LakeError(
          std::format("{:?} has the reader feature {:?}, which metasync does not know. {}", file,
                      feature, kRemedy));
    }
  }
}

/// The files that make up one version: a checkpoint if there is one, and the commits after it.
class LogSegment {
 public:
  LogSegment(const Table& table, Version version)
      : table_(table), version_(version), listing_(list(table.storage(), version)) {
    choose_checkpoint(version);
  }

  /// A checkpoint may be half written, so as Delta's readers do, it then starts from the one
  /// before.
  [[nodiscard]] Actions replay() && try { return read_actions(); } catch (const LakeChanged&) {
    throw;
  } catch (const LakeError&) {
    if (std::optional<Actions> actions = read_around_checkpoint()) {
      return *std::move(actions);
    }
    throw;
  }

 private:
  static constexpr Version kNone = -1;

  void choose_checkpoint(Version newest) {
    const auto later = listing_.checkpoints.upper_bound(newest);
    checkpoint_ = later == listing_.checkpoints.begin() ? kNone : std::prev(later)->first;
    check_is_whole();
  }

  std::optional<Actions> read_around_checkpoint() try {
    if (checkpoint_ == kNone) {
      return std::nullopt;
    }
    listing_ = LogListing(table_.storage(), 0);
    choose_checkpoint(checkpoint_ - 1);
    return read_actions();
  } catch (const LakeError&) {
    return std::nullopt;
  }

  [[nodiscard]] Actions read_actions() const {
    Actions actions;
    Version at = version_;
    for (; at > std::max(checkpoint_, version_ - kAlwaysRead); --at) {
      actions.add_older(read_json_actions(table_, commit_name(at)));
    }
    while (at > checkpoint_ && !add_checksum(at, actions)) {
      const auto compaction = listing_.compactions.find(at);
      const bool is_compacted =
          compaction != listing_.compactions.end() && compaction->second.first > checkpoint_;
      actions.add_older(
          read_json_actions(table_, is_compacted ? compaction->second.name : commit_name(at)));
      at = (is_compacted ? compaction->second.first : at) - 1;
    }
    std::string oldest = commit_name(0);
    for (const FileStatus& part : checkpoint_ == kNone || add_checksum(checkpoint_, actions)
                                      ? std::vector<FileStatus>()
                                      : listing_.checkpoints.at(checkpoint_)) {
      if (!actions.has_both()) {
        oldest = part.name;
        actions.add_older(part.name.ends_with(".json") ? read_json_actions(table_, part.name)
                                                       : read_parquet_actions(table_, part));
      }
    }
    if (!actions.has_both()) {
      throw_damaged(table_, oldest,
                    std::format("it has no {} action", actions.metadata ? "protocol" : "metaData"));
    }
    return actions;
  }

  static LogListing list(const Storage& storage, Version version) {
    if (const Version hint = read_last_checkpoint(storage).value_or(0);
        hint > 0 && hint <= version) {
      if (LogListing tail(storage, hint);
          !tail.checkpoints.empty() && tail.checkpoints.begin()->first <= version) {
        return tail;
      }
    }
    return {storage, 0};
  }

  void check_is_whole() const {
    // A listing can miss a commit that is made meanwhile, and see the next.
    if (const auto later = listing_.commits.upper_bound(version_);
        later != listing_.commits.end() && later->first > version_ + 1) {
      throw LakeChanged(std::format("{:?} is missing, though later commits are there. Restore it.",
                                    table_.describe(commit_name(version_ + 1))));
    }
    if (!listing_.commits.contains(version_)) {
      throw_removed(table_, commit_name(version_));
    }
    for (Version at = version_; at > checkpoint_; --at) {
      if (!listing_.commits.contains(at)) {
        // A checkpoint that would have stood for it is the likelier loss.
        const auto broken = listing_.missing_parts.lower_bound(at);
        throw_missing(table_,
                      broken == listing_.missing_parts.end() ? commit_name(at) : broken->second);
      }
    }
  }

  /// Whether both are known now.
  bool add_checksum(Version version, Actions& actions) const {
    if (const auto file = listing_.checksums.find(version);
        !actions.has_both() && file != listing_.checksums.end()) {
      actions.add_older(read_checksum(table_, file->second));
    }
    return actions.has_both();
  }

  const Table& table_;
  Version version_;
  LogListing listing_;
  Version checkpoint_ = kNone;
};

}  // namespace

Definition Table::read_definition(Version version) const {
  Actions actions = LogSegment(*this, version).replay();
  Actions::Metadata& metadata = actions.metadata.value();
  check_protocol(actions.protocol.value(), describe(actions.protocol_file));
  try {
    return {.schema = parse_schema(metadata.schema),
            .partition_columns = std::move(metadata.partition_columns),
            .description = std::move(metadata.description),
            .protocol = std::move(actions.protocol.value())};
  } catch (const Malformed& cause) {
    throw LakeError(std::format(
        "The schema in {:?} can't be used: {}. Sync again once a commit has changed it.",
        describe(actions.metadata_file), cause.what()));
  }
}

}  // namespace metasync::lake::delta
