#include "metasync/lake/snapshot.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "hudi/archive/archive.h"
#include "hudi/folders.h"
#include "hudi/history.h"
#include "hudi/liveness.h"
#include "hudi/metadata/file_index.h"
#include "hudi/schema_source.h"
#include "metasync/errors.h"

namespace metasync::lake {
namespace {

/// An upgrade or downgrade moves the instants before it changes the table's version. Half a
/// timeline would make live partitions look dead.
void require_one_layout(const Table& table) {
  const std::string_view other =
      table.config().timeline_layout == 1 ? ".hoodie/timeline" : ".hoodie";
  const auto entries = table.storage().list(other, Listing::files);
  if (entries && other != table.config().timeline_folder &&
      !Timeline(*entries, table.describe(other)).commits().empty()) {
    throw LakeError(std::format(
        "{:?} holds commits, but a table of version {} keeps them in {}. Let Hudi finish its "
        "upgrade or downgrade of the table, then run again.",
        table.describe(other), table.config().version, table.config().timeline_folder));
  }
}

std::optional<std::string> last_written_partition(History& history) {
  for (const Instant& commit : std::views::reverse(history.timeline().commits())) {
    const std::string* greatest = nullptr;
    for (const auto& [path, effect] : history.details(commit, Detail::partitions).partitions) {
      if (!effect.written.empty() && (greatest == nullptr || path > *greatest)) {
        greatest = &path;
      }
    }
    if (greatest != nullptr) {
      return *greatest;
    }
  }
  return std::nullopt;
}

}  // namespace

struct Snapshot::Impl {
  explicit Impl(Table table) : history(std::move(table)), liveness(history) {}

  History history;
  Liveness liveness;
  Schema schema;
  std::optional<std::vector<std::string>> live;
  /// If `live` rests on the metadata table: what that holds to be live, and those of them whose
  /// folders were only looked for. Both are sorted.
  std::optional<std::vector<std::string>> indexed;
  std::vector<std::string> unlisted;
  std::map<std::string, bool> checked;
  std::optional<std::optional<std::set<std::string>>> archived;  // Once it has been read.
};

Snapshot::Snapshot(Table table) : impl_(std::make_unique<Impl>(std::move(table))) {}
Snapshot::Snapshot(Snapshot&&) noexcept = default;
Snapshot& Snapshot::operator=(Snapshot&&) noexcept = default;
Snapshot::~Snapshot() = default;

const Table& Snapshot::table() const { return impl_->history.table(); }

const Timeline& Snapshot::timeline() const { return impl_->history.timeline(); }

const Schema& Snapshot::schema() {
  if (!impl_->schema.empty()) {
    return impl_->schema;
  }
  Schema schema = recorded_schema(impl_->history).fields;
  if (const auto partition = schema.empty() ? any_partition() : std::nullopt) {
    schema = footer_schema(impl_->history, *partition);
  }
  for (std::size_t i = 0; schema.empty() && i < live_partitions().size(); ++i) {
    schema = footer_schema(impl_->history, live_partitions()[i]);
  }
  std::erase_if(schema, [](const Field& field) {
    return std::ranges::contains(meta_fields(), field.name, &Field::name);
  });
  if (schema.empty()) {
    throw LakeError(
        std::format("{:?} has no schema: no commit records one, nor does hoodie.properties, and it "
                    "has no Parquet file. Sync it after its first write.",
                    table().location().text()));
  }
  add_dropped_partition_fields(table(), schema);
  return impl_->schema = std::move(schema);
}

Schema Snapshot::schema_with_history() {
  Schema fields = schema();
  add_history(impl_->history, fields);
  return fields;
}

std::string_view Snapshot::avro_schema() { return recorded_schema(impl_->history).avro; }

const std::vector<std::string>& Snapshot::live_partitions() {
  if (!impl_->live) {
    require_one_layout(table());
    std::vector<std::string> live;
    for_each_folder(table(), [&](const std::string& folder, std::span<const FileStatus> entries) {
      if (impl_->liveness.is_live(folder, entries, {})) {
        live.push_back(folder);
      }
    });
    std::ranges::sort(live);
    impl_->live = std::move(live);
  }
  return *impl_->live;
}

const std::vector<std::string>& Snapshot::indexed_partitions() {
  std::vector<std::string> indexed;
  const auto note = [&](const std::string& folder, std::span<const FileStatus> files) {
    if (impl_->liveness.is_live_by_names(folder, files, {})) {
      indexed.push_back(folder);
    }
  };
  if (impl_->live || !read_file_index(table(), timeline(), note)) {
    return live_partitions();
  }
  require_one_layout(table());
  std::ranges::sort(indexed);
  std::vector<std::string> live;
  impl_->unlisted = for_each_folder_but(
      table(), indexed, [&](const std::string& folder, std::span<const FileStatus> entries) {
        if (impl_->liveness.is_live(folder, entries, {})) {
          live.push_back(folder);
        }
      });
  live.append_range(impl_->unlisted);
  std::ranges::sort(live);
  std::ranges::sort(impl_->unlisted);
  impl_->indexed = std::move(indexed);
  return impl_->live.emplace(std::move(live));
}

void Snapshot::confirm_live(std::span<const std::string> partitions) {
  // About as many as one request of a flat listing covers.
  constexpr std::size_t kFoldersInAPage = 32;
  std::vector<std::string> wanted;
  std::ranges::copy_if(partitions, std::back_inserter(wanted), [&](const std::string& path) {
    return std::ranges::binary_search(impl_->unlisted, path);
  });
  constexpr std::size_t kMostListedSingly = 1000;
  if (wanted.size() >
      std::clamp(impl_->unlisted.size() / kFoldersInAPage, kFoldersInAPage, kMostListedSingly)) {
    impl_->live.reset();
    impl_->indexed.reset();
    impl_->unlisted.clear();
    return;
  }
  list_each(table(), wanted, [&](const std::string& folder, std::span<const FileStatus> entries) {
    if (impl_->live && !impl_->liveness.is_live(folder, entries, {})) {
      std::erase(*impl_->live, folder);
    }
    std::erase(impl_->unlisted, folder);
  });
}

TouchedPartitions Snapshot::touched_by(std::span<const Instant> instants) {
  impl_->history.read_ahead(instants, Detail::partitions);
  std::map<std::string_view, bool> shrank;
  for (const Instant& instant : instants) {
    for (const auto& [path, effect] :
         impl_->history.details(instant, Detail::partitions).partitions) {
      shrank[path] |= effect.shrinks();
    }
  }
  TouchedPartitions touched;
  for (const auto& [path, replaced_or_deleted] : shrank) {
    (replaced_or_deleted ? touched.replaced_or_deleted : touched.written_only).emplace_back(path);
  }
  return touched;
}

bool Snapshot::is_live(const std::string& partition, std::span<const Instant> unseen) {
  if (impl_->live) {
    return std::ranges::binary_search(*impl_->live, partition);
  }
  prefetch_liveness({&partition, 1}, unseen);
  return impl_->checked.at(partition);
}

void Snapshot::prefetch_liveness(std::span<const std::string> partitions,
                                 std::span<const Instant> unseen) {
  if (impl_->live) {
    return;
  }
  std::vector<std::string> unchecked;
  std::ranges::copy_if(partitions, std::back_inserter(unchecked),
                       [&](const std::string& path) { return !impl_->checked.contains(path); });
  list_each(table(), unchecked,
            [&](const std::string& folder, std::span<const FileStatus> entries) {
              const bool live = impl_->liveness.is_live(folder, entries, unseen);
              impl_->checked[folder] = live;
            });
}

std::set<std::string> Snapshot::written_but_not_live() {
  const std::vector<std::string>& live = live_partitions();
  if (impl_->indexed) {
    std::set<std::string> absent;
    std::ranges::set_difference(*impl_->indexed, live, std::inserter(absent, absent.end()));
    return absent;
  }
  return impl_->history.written_partitions(
      [&](const std::string& path) { return !std::ranges::binary_search(live, path); });
}

NotLiveReason Snapshot::why_not_live(const std::string& partition,
                                     std::span<const Instant> unseen) {
  return impl_->liveness.why_not_live(partition, unseen);
}

std::optional<std::set<std::string>> Snapshot::live_in_archive(
    const std::function<bool(const std::string&)>& wanted) {
  if (!impl_->archived) {
    impl_->archived.emplace(lake::live_in_archive(table()));
  }
  return impl_->archived->transform([&](const std::set<std::string>& live) {
    return live | std::views::filter(wanted) | std::ranges::to<std::set>();
  });
}

bool Snapshot::is_added_empty(const std::string& partition) {
  if (!impl_->history.all_effects(partition).empty()) {
    return false;
  }
  const auto entries = table().storage().list(partition, Listing::names);
  return entries && !entries->empty() && std::ranges::all_of(*entries, [](const FileStatus& entry) {
           return entry.name.contains(kPartitionMarker);  // So may its checksum file.
         });
}

bool Snapshot::has_archive() const {
  const auto files = table().storage().list(table().config().archive_folder, Listing::files);
  return files && !files->empty();
}

std::string_view Snapshot::operation_of(const Instant& commit) {
  return impl_->history.details(commit, Detail::without_writes).operation;
}

bool Snapshot::is_ddl(const Instant& commit) {
  const InstantDetails& details = impl_->history.details(commit, Detail::without_writes);
  return details.operation == "ALTER_SCHEMA" ||
         (!details.has_writes && details.partitions.empty() && !details.schema.empty() &&
          (details.operation == "INSERT" || details.operation == "UNKNOWN"));
}

std::optional<std::string> Snapshot::any_partition() {
  if (std::optional<std::string> partition = last_written_partition(impl_->history)) {
    return partition;
  }
  return live_partitions().empty() ? std::nullopt : std::optional(live_partitions().back());
}

const std::string& Snapshot::oldest_uncommitted_file() const {
  return impl_->liveness.oldest_uncommitted_file();
}

}  // namespace metasync::lake
