#include "metasync/lake/table.h"

#include <format>

#include "metasync/errors.h"
#include "metasync/lake/limits.h"
#include "metasync/lake/snapshot.h"

namespace metasync::lake {
namespace {

constexpr std::string_view kProperties = ".hoodie/hoodie.properties";

/// Nullopt if the file is absent or empty.
std::optional<TableConfig> read_config_file(const Table& table, std::string_view file) {
  const auto bytes = table.storage().read(file, {.length = kMaxPropertiesBytes + 1});
  if (!bytes || bytes->empty()) {
    return std::nullopt;
  }
  if (bytes->size() > kMaxPropertiesBytes) {
    throw LakeError(std::format("{:?} is over {} MiB, which is the limit. Restore the file.",
                                table.describe(file), kMaxPropertiesBytes / kMebibyte));
  }
  return TableConfig::parse(*bytes, table.describe(file));
}

TableConfig read_config(const Table& table) {
  // Hudi rewrites the file by way of a backup, which it then deletes; hence the second try.
  for (const std::string_view suffix : {"", ".backup", ""}) {
    if (auto config = read_config_file(table, std::string(kProperties).append(suffix))) {
      return *std::move(config);
    }
  }
  if (!table.storage().list("", Listing::names)) {
    throw LakeError(std::format("{:?} does not exist, or is not a folder. Check the base path.",
                                table.location().text()));
  }
  throw LakeError(
      std::format("{:?} is not a Hudi table: {} is missing or empty. Give the folder that holds "
                  ".hoodie as the base path.",
                  table.location().text(), kProperties));
}

}  // namespace

Table::Table(Location location, std::shared_ptr<const Storage> storage)
    : location_(std::move(location)), storage_(std::move(storage)), config_(read_config(*this)) {}

std::string Table::describe(std::string_view path) const {
  return join_path(location_.text(), path);
}

Timeline Table::read_timeline() const {
  const auto entries = storage_->list(config_.timeline_folder, Listing::files);
  // Object stores and archives keep no empty folder, so a new table may lack its timeline's.
  return {entries ? std::span(*entries) : std::span<const Entry>(),
          describe(config_.timeline_folder)};
}

std::vector<UnfinishedWrite> Table::read_unfinished(const Timeline& timeline) const {
  std::vector<UnfinishedWrite> writes;
  for (const Instant& instant : timeline.instants()) {
    if (instant.is_write() && !instant.is_completed()) {
      writes.push_back({.instant = instant, .markers = read_markers(instant.time)});
    }
  }
  return writes;
}

Schema Table::get_storage_schema(bool with_meta_fields) const {
  Schema schema = with_meta_fields ? meta_fields() : Schema();
  Snapshot snapshot(*this);
  schema.append_range(snapshot.schema());
  return schema;
}

}  // namespace metasync::lake
