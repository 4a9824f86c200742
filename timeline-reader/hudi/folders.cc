#include "hudi/folders.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "metasync/errors.h"
#include "metasync/lake/limits.h"
#include "metasync/lake/properties.h"
#include "metasync/parallel.h"
#include "storage/range_listing.h"

namespace metasync::lake {
namespace {

constexpr std::string_view kMetaFolder = ".hoodie";

/// File systems keep copies of files in these. Other names with a dot may be partition values.
bool holds_no_partition(std::string_view name) {
  return name == kMetaFolder || name == ".snapshot" || name == ".snapshots" || name == ".zfs" ||
         name.starts_with(".Trash");
}

/// Below a second .hoodie, a folder may be ours or that table's. Its marker says how far below its
/// own table it is.
bool is_ours(const Table& table, const std::string& folder, std::size_t depth,
             std::span<const FileStatus> entries) {
  const auto marker = std::ranges::find_if(
      entries, [](const FileStatus& entry) { return entry.name.starts_with(kPartitionMarker); });
  if (marker == entries.end()) {
    return false;
  }
  const auto bytes = table.storage().read(join_path(folder, marker->name), {.length = kMebibyte});
  return std::ranges::none_of(parse_properties(bytes.value_or("")), [&](const Property& property) {
    return property.key == "partitionDepth" && property.value != std::to_string(depth);
  });
}

/// Enough that few threads wait for the slowest listing, and few enough to hold in memory.
std::size_t round_size(const Storage& storage) {
  constexpr std::size_t kWorthStartingThreads = 256;
  const std::size_t threads = storage.listings_at_once();
  return threads == 1 ? 1 : std::max(8 * threads, kWorthStartingThreads);
}

void require_root(const Table& table, const std::string& folder, bool exists) {
  if (folder.empty() && !exists) {
    throw LakeError(std::format("{:?} vanished while it was being read. Check the storage.",
                                table.location().text()));
  }
}

/// On an object store, a request gives one folder or 1,000 files. So sibling folders are listed in
/// ranges: a first page shows how many of them a page holds, and the rest are asked for at once.
class Walk {
 public:
  Walk(const Table& table, std::span<const std::string> known, const FolderVisitor& visit)
      : table_(table), known_(known), visit_(visit) {}

  std::vector<std::string> run() && {
    const Storage& storage = table_.storage();
    while (!unlisted_.empty()) {
      // Depth first, so that a loop of links meets the limit before it multiplies.
      std::vector<Request> round;
      for (std::size_t size = 0; !unlisted_.empty() && size < round_size(storage);) {
        size += unlisted_.back().range.empty() ? 1 : kFoldersLikeAPage;
        round.push_back(std::move(unlisted_.back()));
        unlisted_.pop_back();
      }
      std::vector<std::optional<RangeListing>> replies(round.size());
      for_each_index(round.size(), storage.listings_at_once(), [&](std::size_t index) {
        const auto& [folder, range, misses] = round[index];
        replies[index] = range.empty() ? RangeListing{.tree = storage.list_ahead(folder.path)}
                                       : list_range(storage, folder.path, range);
      });
      for (auto [request, reply] : std::views::zip(round, replies)) {
        take(request, reply);
      }
    }
    return std::move(passed_over_);
  }

 private:
  /// In memory.
  static constexpr std::size_t kFoldersLikeAPage = 4;
  /// Fewer siblings are not worth the wait for a first page.
  static constexpr std::size_t kFewestInRange = 8;
  /// Of many siblings, if the first two each fill a page.
  static constexpr std::size_t kSamples = 16;

  struct Folder {
    std::string path;
    std::size_t depth = 0;
    bool in_another_table = false;

    [[nodiscard]] Folder child(std::string_view name) const {
      return {join_path(path, name), depth + 1, in_another_table};
    }
  };

  struct Request {
    Folder folder;
    std::vector<std::string> range;  // Of its children. With none, the folder itself is listed.
    int misses = 0;                  // Pages in a row that held no whole folder.
  };

  void list_singly(const Folder& parent, std::span<const std::string> names) {
    for (const std::string& name : names) {
      unlisted_.push_back({parent.child(name)});
    }
  }

  void list_in_parts(const Folder& parent, std::span<const std::string> names, std::size_t size,
                     int misses) {
    for (std::size_t at = 0; at < names.size(); at += size) {
      const auto part = names.subspan(at, std::min(size, names.size() - at));
      unlisted_.push_back({parent, {part.begin(), part.end()}, misses});
    }
  }

  void take(const Request& request, std::optional<RangeListing>& reply) {
    const std::span<const std::string> range = request.range;
    if (!reply) {
      has_ranges_ = false;
      list_singly(request.folder, range);
    } else if (range.empty()) {
      require_root(table_, request.folder.path, !reply->tree.empty());
      descend(request.folder, reply->tree);
    } else if (reply->covered == 0) {
      list_singly(request.folder, range.first(1));
      const std::span<const std::string> rest = range.subspan(1);
      if (request.misses == 0) {
        list_in_parts(request.folder, rest, rest.size(), 1);
      } else if (request.misses == 1 && rest.size() > kSamples * kSamples) {
        list_in_parts(request.folder, rest, rest.size() / kSamples, 2);
      } else {
        list_singly(request.folder, rest);
      }
    } else {
      for (const std::string& name : range.first(reply->covered)) {
        if (!descend_if_listed(request.folder.child(name), reply->tree)) {
          list_singly(request.folder, {&name, 1});
        }
      }
      // A little fewer, so that most ranges fit one page. But later folders may hold fewer files,
      // so there are no more ranges than can be listed at once, and each may be split again.
      const std::span<const std::string> rest = range.subspan(reply->covered);
      list_in_parts(request.folder, rest,
                    std::max(reply->covered - (reply->covered / 10),
                             rest.size() / table_.storage().listings_at_once()),
                    0);
    }
  }

  bool descend_if_listed(Folder folder, Tree& tree) {
    const bool is_listed = tree.contains(folder.path);
    if (is_listed) {
      descend(std::move(folder), tree);
    }
    return is_listed;
  }

  bool has_known_below(const std::string& path) const {
    if (known_.empty()) {
      return false;
    }
    const auto next = std::ranges::lower_bound(known_, path + "/");
    return next != known_.end() && next->starts_with(path + "/");
  }

  /// Visits the folder, and those below it that `tree` holds. The rest are left to be listed.
  void descend(Folder folder, Tree& tree) {
    if (folder.depth > kMaxNesting) {
      throw LakeError(std::format(
          "{:?} is over {} folders deep, which is the limit. Look for a link that forms a loop.",
          table_.describe(folder.path), kMaxNesting));
    }
    const std::vector<FileStatus> entries = std::move(tree[folder.path]);
    folder.in_another_table |=
        folder.depth > 0 && std::ranges::binary_search(entries, kMetaFolder, {}, &FileStatus::name);
    std::vector<std::string> unknown;
    for (const FileStatus& entry : entries) {
      if (!entry.is_folder || holds_no_partition(entry.name) ||
          descend_if_listed(folder.child(entry.name), tree)) {
        continue;
      }
      if (Folder child = folder.child(entry.name); has_known_below(child.path)) {
        unlisted_.push_back({std::move(child)});
      } else if (std::ranges::binary_search(known_, child.path)) {
        passed_over_.push_back(std::move(child.path));
      } else {
        unknown.push_back(entry.name);
      }
    }
    // Where they lie far apart, a page would hold little but what is known.
    if (has_ranges_ && unknown.size() >= std::max(kFewestInRange, entries.size() / 16)) {
      sort_as_keys(unknown);
      unlisted_.push_back({folder, std::move(unknown)});
    } else {
      list_singly(folder, unknown);
    }
    if (!folder.in_another_table || is_ours(table_, folder.path, folder.depth, entries)) {
      visit_(folder.path, entries);
    }
  }

  const Table& table_;
  std::span<const std::string> known_;
  const FolderVisitor& visit_;
  std::vector<Request> unlisted_ = {Request()};
  std::vector<std::string> passed_over_;
  bool has_ranges_ = true;
};

}  // namespace

void list_each(const Table& table, std::span<const std::string> folders,
               const FolderVisitor& visit) {
  const Storage& storage = table.storage();
  while (!folders.empty()) {
    const auto round = folders.first(std::min(folders.size(), round_size(storage)));
    folders = folders.subspan(round.size());
    std::vector<std::optional<std::vector<FileStatus>>> listings(round.size());
    for_each_index(round.size(), storage.listings_at_once(), [&](std::size_t index) {
      listings[index] = storage.list(round[index], Listing::names);
    });
    for (std::size_t index = 0; index < round.size(); ++index) {
      require_root(table, round[index], listings[index].has_value());
      visit(round[index], std::move(listings[index]).value_or(std::vector<FileStatus>()));
    }
  }
}

void for_each_folder(const Table& table, const FolderVisitor& visit) {
  Walk(table, {}, visit).run();
}

std::vector<std::string> for_each_folder_but(const Table& table, std::span<const std::string> known,
                                             const FolderVisitor& visit) {
  return Walk(table, known, visit).run();
}

}  // namespace metasync::lake
