#include "hudi/history.h"

#include <algorithm>
#include <format>
#include <mutex>
#include <ranges>

#include "formats/document.h"
#include "metasync/errors.h"
#include "metasync/lake/limits.h"
#include "metasync/parallel.h"

namespace metasync::lake {
namespace {

bool replaces(const Instant& instant) {
  return instant.is_completed() && instant.action == Action::replacecommit;
}

bool changes_files(const Instant& instant) {
  return instant.is_completed() && instant.action != Action::savepoint &&
         instant.action != Action::indexing;
}

/// A larger file is read in pieces.
constexpr std::uint64_t kLargestWholeFile = 8 * kMebibyte;
constexpr std::uint64_t kPieceBytes = 4 * kMebibyte;

/// To keep all of a small file saves reading it again.
Detail worth_keeping(const Instant& instant, Detail wanted) {
  return wanted == Detail::partitions && instant.file.size <= kLargestWholeFile ? Detail::all
                                                                                : wanted;
}

void check_size(const Table& table, const std::string& path, std::uint64_t size) {
  if (size > kMaxTimelineFileBytes) {
    throw LakeError(std::format(
        "{:?} is over {} MiB, the limit for a file of the timeline. Have the writer make smaller "
        "commits.",
        table.describe(path), kMaxTimelineFileBytes / kMebibyte));
  }
}

}  // namespace

History::History(Table table) : table_(std::move(table)), timeline_(table_.read_timeline()) {
  if (timeline_.instants().empty() && !table_.storage().list(".hoodie", Listing::files)) {
    throw LakeError(std::format("{:?} vanished while it was being read. Check the storage.",
                                table_.describe(".hoodie")));
  }
}

const InstantDetails* History::find(const Instant& instant, Detail detail) const {
  for (const Detail enough : {Detail::all, Detail::partitions, Detail::without_writes}) {
    if (const auto found = details_.find({instant.file.name, enough});
        enough >= detail && found != details_.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

const InstantDetails& History::details(const Instant& instant, Detail detail) {
  if (const InstantDetails* known = find(instant, detail)) {
    return *known;
  }
  detail = worth_keeping(instant, detail);
  return details_[{instant.file.name, detail}] = read(instant, detail);
}

void History::read_ahead(std::span<const Instant> instants, Detail detail) {
  std::vector<const Instant*> unread;
  for (const Instant& instant : instants) {
    if (find(instant, detail) == nullptr) {
      unread.push_back(&instant);
    }
  }
  std::vector<InstantDetails> parsed(unread.size());
  for_each_index(unread.size(), table_.storage().reads_at_once(), [&](std::size_t index) {
    parsed[index] = read(*unread[index], worth_keeping(*unread[index], detail));
  });
  for (std::size_t index = 0; index < unread.size(); ++index) {
    details_[{unread[index]->file.name, worth_keeping(*unread[index], detail)}] =
        std::move(parsed[index]);
  }
}

std::set<std::string> History::written_partitions(
    const std::function<bool(const std::string&)>& wanted) {
  const std::vector<Instant>& commits = timeline_.commits();
  std::mutex mutex;
  std::set<std::string> paths;
  std::vector<std::optional<InstantDetails>> parsed(commits.size());
  const auto note = [&](const std::string& path) {
    if (wanted(path)) {
      const std::scoped_lock lock(mutex);
      paths.insert(path);
    }
  };
  for_each_index(commits.size(), table_.storage().reads_at_once(), [&](std::size_t index) {
    if (const InstantDetails* known = find(commits[index], Detail::partitions)) {
      for (const auto& [path, effect] : known->partitions) {
        if (!effect.written.empty()) {
          note(path);
        }
      }
      return;
    }
    try {
      parsed[index] = read(commits[index], Detail::without_writes, note);
    } catch (const LakeError&) {
      return;  // Whoever needs its content will report it.
    }
  });
  for (auto [commit, details] : std::views::zip(commits, parsed)) {
    if (details) {
      details_.try_emplace({commit.file.name, Detail::without_writes}, *std::move(details));
    }
  }
  return paths;
}

InstantDetails History::read(const Instant& instant, Detail detail,
                             const InstantDetails::PathVisitor& written) const {
  const std::string path = join_path(table_.config().timeline_folder, instant.file.name);
  const std::uint64_t size = instant.file.size;
  check_size(table_, path, size);
  const bool is_read_whole = size <= kLargestWholeFile;
  std::uint64_t offset = 0;
  const NextPiece next = [&] {
    const std::uint64_t length = is_read_whole ? size : std::min(kPieceBytes, size - offset);
    if (length == 0 && offset > 0) {
      return std::string();
    }
    // One byte more shows up a file that is still growing.
    std::optional<std::string> bytes =
        table_.storage().read(path, {offset, length + (offset + length == size ? 1 : 0)});
    if (!bytes || bytes->size() != length) {
      throw LakeChanged(std::format("{:?} was {} while the table was being read. Run again.",
                                    describe(instant), bytes ? "changed" : "archived or undone"));
    }
    offset += length;
    return *std::move(bytes);
  };
  try {
    if (is_read_whole) {
      return InstantDetails::parse(next(), detail, written);
    }
    InstantDetails details;
    read_document(next, [&](Value& root) { details.read(root, detail, written); });
    return details;
  } catch (const Malformed& cause) {
    throw LakeError(
        std::format("{:?} is cut off or damaged: {}. Restore the file, or roll the instant back "
                    "with Hudi's own tools.",
                    describe(instant), cause.what()));
  }
}

History::Effects History::replacements(const std::string& partition,
                                       std::span<const Instant> instants) {
  Effects effects;
  for (const Instant& instant : instants | std::views::filter(replaces)) {
    const auto& partitions = details(instant, Detail::without_writes).partitions;
    if (const auto found = partitions.find(partition); found != partitions.end()) {
      effects.push_back(&found->second);
    }
  }
  return effects;
}

const History::Effects& History::replacements(const std::string& partition) {
  return look_up(replacements_, Detail::without_writes, replaces, partition);
}

const History::Effects& History::all_effects(const std::string& partition) {
  return look_up(all_effects_, Detail::all, changes_files, partition);
}

const History::Effects& History::look_up(std::optional<Index>& index, Detail detail,
                                         bool (*includes)(const Instant&),
                                         const std::string& partition) {
  if (!index) {
    std::vector<Instant> instants;
    std::ranges::copy_if(timeline_.instants(), std::back_inserter(instants), includes);
    read_ahead(instants, detail);
    Index built;
    for (const Instant& instant : instants) {
      for (const auto& [path, effect] : details(instant, detail).partitions) {
        built[path].push_back(&effect);
      }
    }
    index = std::move(built);
  }
  static const Effects none;
  const auto found = index->find(partition);
  return found == index->end() ? none : found->second;
}

std::string History::describe(const Instant& instant) const {
  return table_.describe(join_path(table_.config().timeline_folder, instant.file.name));
}

std::optional<std::string> read_timeline_file(const Table& table, std::string_view folder,
                                              const FileStatus& file) {
  const std::string path = join_path(folder, file.name);
  check_size(table, path, file.size);
  // One byte more shows up a file that is still growing.
  return table.storage().read(path, {.length = file.size + 1});
}

}  // namespace metasync::lake
