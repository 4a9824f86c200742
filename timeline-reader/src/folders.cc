#include "src/folders.h"

#include <algorithm>
#include <format>

#include "metasync/errors.h"
#include "metasync/lake/limits.h"
#include "metasync/lake/properties.h"

namespace metasync::lake {
namespace {

constexpr std::string_view kMetaFolder = ".hoodie";
constexpr std::string_view kPartitionMarker = ".hoodie_partition_metadata";

/// File systems keep copies of files in these. Other names with a dot may be partition values.
bool holds_no_partition(std::string_view name) {
  return name == kMetaFolder || name == ".snapshot" || name == ".snapshots" || name == ".zfs" ||
         name.starts_with(".Trash");
}

/// Below a second .hoodie, a folder may be ours or that table's. Its marker says how far below its
/// own table it is.
bool is_ours(const Table& table, const std::string& folder, std::size_t depth,
             std::span<const Entry> entries) {
  const auto marker = std::ranges::find_if(
      entries, [](const Entry& entry) { return entry.name.starts_with(kPartitionMarker); });
  if (marker == entries.end()) {
    return false;
  }
  const auto bytes = table.storage().read(join_path(folder, marker->name), {.length = kMebibyte});
  return std::ranges::none_of(parse_properties(bytes.value_or("")), [&](const Property& property) {
    return property.key == "partitionDepth" && property.value != std::to_string(depth);
  });
}

}  // namespace

std::vector<Entry> list_folder(const Table& table, const std::string& folder) {
  std::optional<std::vector<Entry>> entries = table.storage().list(folder, Listing::names);
  if (folder.empty() && !entries) {
    throw LakeError(std::format("{:?} vanished while it was being read. Check the storage.",
                                table.location().text()));
  }
  return std::move(entries).value_or(std::vector<Entry>());
}

void for_each_folder(const Table& table,
                     const std::function<void(const std::string&, std::span<const Entry>)>& visit) {
  struct Folder {
    std::string path;
    std::size_t depth = 0;
    bool in_another_table = false;
  };
  // Depth first, so that a loop of links meets the limit before it multiplies.
  for (std::vector<Folder> unvisited(1); !unvisited.empty();) {
    Folder folder = std::move(unvisited.back());
    unvisited.pop_back();
    if (folder.depth > kMaxNesting) {
      throw LakeError(std::format(
          "{:?} is over {} folders deep, which is the limit. Look for a link that forms a loop.",
          table.describe(folder.path), kMaxNesting));
    }
    const std::vector<Entry> entries = list_folder(table, folder.path);
    folder.in_another_table |=
        folder.depth > 0 && std::ranges::binary_search(entries, kMetaFolder, {}, &Entry::name);
    for (const Entry& entry : entries) {
      if (entry.is_folder && !holds_no_partition(entry.name)) {
        unvisited.push_back(
            {join_path(folder.path, entry.name), folder.depth + 1, folder.in_another_table});
      }
    }
    if (!folder.in_another_table || is_ours(table, folder.path, folder.depth, entries)) {
      visit(folder.path, entries);
    }
  }
}

}  // namespace metasync::lake
