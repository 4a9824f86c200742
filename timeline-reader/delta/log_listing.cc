#include "delta/log_listing.h"

#include <format>
#include <limits>
#include <ranges>
#include <utility>

#include "formats/document.h"
#include "metasync/errors.h"
#include "metasync/lake/limits.h"
#include "metasync/text.h"

namespace metasync::lake::delta {
namespace {

constexpr std::size_t kVersionDigits = 20;
constexpr std::size_t kPartDigits = 10;
/// Leaves room to search past the last commit.
constexpr Version kGreatestVersion = std::numeric_limits<Version>::max() / 4;

std::optional<std::int64_t> number_in(std::string_view text, std::size_t digits) {
  const auto number =
      text.size() == digits && text::is_digits(text) ? text::to_integer(text) : std::nullopt;
  return number <= kGreatestVersion ? number : std::nullopt;
}

/// By the checkpoint's version and its count of parts, and then by the part's number.
using Parts = std::map<std::pair<Version, std::int64_t>, std::map<std::int64_t, FileStatus>>;

/// `words` are what lies between the dots of its name.
void add_checkpoint(Version version, const std::vector<std::string_view>& words,
                    const FileStatus& file, LogListing& listing, Parts& parts) {
  const bool is_parquet = words.back() == "parquet";
  if ((words.size() == 3 && is_parquet) ||
      (words.size() == 4 && (is_parquet || words.back() == "json"))) {
    listing.checkpoints[version] = {file};
  } else if (words.size() == 5 && is_parquet) {
    const auto part = number_in(words[2], kPartDigits);
    const auto count = number_in(words[3], kPartDigits);
    if (part && count && *part >= 1 && *part <= *count) {
      parts[{version, *count}].emplace(*part, file);
    }
  }
}

void add_file(const FileStatus& file, LogListing& listing, Parts& parts) {
  const std::vector<std::string_view> words = text::split(file.name, '.');
  const std::optional<Version> version = number_in(words.front(), kVersionDigits);
  if (!version || words.size() < 2) {
    return;
  }
  if (words.size() == 2 && words[1] == "json") {
    listing.commits[*version] = {.version = *version, .size = file.size, .modified = file.modified};
  } else if (file.size == 0) {
    return;  // It is being written, and is not needed.
  } else if (words.size() == 2 && words[1] == "crc") {
    listing.checksums[*version] = file.name;
  } else if (words[1] == "checkpoint") {
    add_checkpoint(*version, words, file, listing, parts);
  } else if (const auto last = number_in(words[1], kVersionDigits);
             last && *last > *version && file.name.ends_with(".compacted.json")) {
    listing.compactions.try_emplace(*last, *version, file.name);
  }
}

}  // namespace

std::string to_digits(Version version) { return std::format("{:020}", version); }

std::string commit_name(Version version) { return to_digits(version) + ".json"; }

std::string path_in_log(std::string_view name) { return join_path(kLogFolder, name); }

LogListing::LogListing(const Storage& storage, Version first) {
  Parts parts;
  for (const FileStatus& file : storage.list_after(kLogFolder, to_digits(first))) {
    add_file(file, *this, parts);
  }
  for (const auto& [key, found] : parts) {
    const auto [version, count] = key;
    std::int64_t part = 1;
    while (found.contains(part)) {
      ++part;
    }
    if (part > count) {
      checkpoints.try_emplace(version, found | std::views::values | std::ranges::to<std::vector>());
    } else {
      missing_parts[version] =
          std::format("{}.checkpoint.{:010}.{:010}.parquet", to_digits(version), part, count);
    }
  }
}

std::optional<Version> read_last_checkpoint(const Storage& storage) try {
  std::optional<Version> version;
  if (auto bytes = storage.read(path_in_log(kLastCheckpoint), {.length = kMaxSchemaBytes})) {
    read_json(*bytes, [&](Value& root) {
      root.each_member([&](std::string_view key, Value& value) {
        version = key == "version" ? value.integer() : version;
      });
    });
  }
  return version >= 0 && version <= kGreatestVersion ? version : std::nullopt;
} catch (const Malformed&) {
  return std::nullopt;
}

void throw_missing(const Table& table, std::string_view name) {
  throw LakeError(std::format(
      "{:?} is missing, so the Delta log is incomplete. Restore the file, or let the table's copy "
      "finish.",
      table.describe(name)));
}

}  // namespace metasync::lake::delta
