#include "metasync/lake/table.h"

#include <format>
#include <map>

#include <boost/crc.hpp>

#include "metasync/digest.h"
#include "metasync/errors.h"
#include "metasync/lake/limits.h"
#include "metasync/lake/properties.h"
#include "metasync/lake/snapshot.h"
#include "metasync/text.h"

namespace metasync::lake {
namespace {

constexpr std::string_view kProperties = ".hoodie/hoodie.properties";

enum class Checksum : std::uint8_t { absent, right, wrong };

/// Java keeps the spaces that end a value, and parse_properties does not.
std::string as_java_reads(const Property& property, std::string_view bytes) {
  const std::vector<std::string_view> lines = text::split(bytes, '\n');
  std::string_view line =
      property.value.empty() || property.line > lines.size() ? "" : lines[property.line - 1];
  line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  return property.value + std::string(line.substr(line.find_last_not_of(' ') + 1));
}

/// Hudi's checksum is the CRC-32 of "database.table", and it renews it whenever it saves the file.
Checksum check(std::string_view bytes) {
  std::map<std::string, Property> keys;
  for (Property& property : parse_properties(bytes)) {
    keys[text::lower(property.key)] = std::move(property);
  }
  // The releases that write versions before 4 know no checksum, and so leave a stale one.
  const std::int64_t version = text::to_integer(keys["hoodie.table.version"].value).value_or(4);
  const auto recorded = keys.find("hoodie.table.checksum");
  if (recorded == keys.end() || version < 4) {
    return Checksum::absent;
  }
  const Property& database = keys["hoodie.database.name"];
  const Property& table = keys["hoodie.table.name"];
  for (const std::string& name :
       {database.value + "." + table.value,
        as_java_reads(database, bytes) + "." + as_java_reads(table, bytes)}) {
    boost::crc_32_type crc;
    crc.process_bytes(name.data(), name.size());
    if (text::to_integer(recorded->second.value) == std::int64_t{crc.checksum()}) {
      return Checksum::right;
    }
  }
  return Checksum::wrong;
}

struct PropertiesFile {
  std::string path;
  std::string text;  // Empty if the file is absent.
  Checksum checksum = Checksum::absent;
  std::string undecodable;  // Where and why, if it is.
};

std::string read_bytes(const Table& table, std::string_view file) {
  return table.storage().read(file, {.length = kMaxPropertiesBytes + 1}).value_or("");
}

PropertiesFile read_properties(const Table& table, std::string_view suffix) {
  const std::string file = std::string(kProperties).append(suffix);
  const std::string bytes = read_bytes(table, file);
  if (bytes.size() > kMaxPropertiesBytes) {
    throw LakeError(std::format("{:?} is over {} MiB, which is the limit. Restore the file.",
                                table.describe(file), kMaxPropertiesBytes / kMebibyte));
  }
  const auto text = text::decode_file(bytes);
  if (!text) {
    return {table.describe(file), bytes, Checksum::wrong, text.error()};
  }
  return {.path = table.describe(file), .text = *text, .checksum = check(*text)};
}

std::optional<PropertiesFile> choose_properties(const Table& table) {
  // Hudi rewrites the file by way of a backup, which it then deletes; hence the second try. A file
  // with no checksum is an old table's, or is cut short.
  std::vector<PropertiesFile> files;
  for (const std::string_view suffix : {"", ".backup", ""}) {
    PropertiesFile file = read_properties(table, suffix);
    if (file.checksum == Checksum::right) {
      return file;
    }
    if (!file.text.empty()) {
      files.insert(suffix.empty() ? files.begin() : files.end(), std::move(file));
    }
  }
  for (const PropertiesFile& file : files) {
    if (file.checksum == Checksum::absent) {
      return file;
    }
  }
  if (!files.empty() && !files.front().undecodable.empty()) {
    throw LakeError(std::format("{:?}:{}", files.front().path, files.front().undecodable));
  }
  if (!files.empty()) {
    throw LakeError(std::format(
        "{:?}: hoodie.table.checksum does not fit the table's name and database, so Hudi refuses "
        "the file too. Restore it, or undo the edit and rename the table with Hudi.",
        files.front().path));
  }
  return std::nullopt;
}

}  // namespace

const Schema& meta_fields() {
  static const Schema fields = [] {
    Schema result;
    for (const char* name : {"_hoodie_commit_time", "_hoodie_commit_seqno", "_hoodie_record_key",
                             "_hoodie_partition_path", "_hoodie_file_name"}) {
      result.push_back({.name = name, .kind = Kind::string, .nullable = true});
    }
    return result;
  }();
  return fields;
}

Table::Table(Location location, std::shared_ptr<const Storage> storage)
    : Table(Unread(), std::move(location), std::move(storage)) {
  if (!read_config()) {
    throw_no_table(location_, *storage_,
                   std::format("a Hudi table: {} is missing or empty", kProperties));
  }
}

std::optional<Table> Table::find(Location location, std::shared_ptr<const Storage> storage) {
  Table table(Unread(), std::move(location), std::move(storage));
  return table.read_config() ? std::optional(std::move(table)) : std::nullopt;
}

bool Table::read_config() {
  const std::optional<PropertiesFile> file = choose_properties(*this);
  if (file) {
    config_ = TableConfig::parse(file->text, file->path);
    config_digest_ = Digest().add(file->text).value();
  }
  return file.has_value();
}

bool Table::has_same_config() const {
  const auto text = text::decode_file(read_bytes(*this, kProperties));
  return text && Digest().add(*text).value() == config_digest_;
}

std::optional<std::uint64_t> Table::change_stamp() const {
  const auto timeline = storage_->change_stamp(config_.timeline_folder);
  const auto properties = timeline ? storage_->change_stamp(kProperties) : std::nullopt;
  return properties.transform([&](std::uint64_t stamp) { return stamp ^ *timeline; });
}

std::string Table::describe(std::string_view path) const {
  return join_path(location_.text(), path);
}

Timeline Table::read_timeline() const {
  const auto entries = storage_->list(config_.timeline_folder, Listing::files);
  // Object stores and archives keep no empty folder, so a new table may lack its timeline's.
  return {entries ? std::span(*entries) : std::span<const FileStatus>(),
          describe(config_.timeline_folder)};
}

FileTime Table::time_of(const Instant& instant) const {
  return parse_instant_time(instant.completion, config_.utc_timeline)
      .value_or(instant.file.modified);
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
