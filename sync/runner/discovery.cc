#include "runner/discovery.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <utility>

#include <fnmatch.h>

#include "metasync/errors.h"
#include "metasync/lake/limits.h"
#include "metasync/parallel.h"
#include "metasync/text.h"

namespace metasync::runner {
namespace {

std::vector<std::string> names_in(std::string_view path) {
  std::vector<std::string> names;
  for (const std::string_view name : text::split(path, '/')) {
    if (!name.empty() && name != ".") {
      names.emplace_back(name);
    }
  }
  return names;
}

bool any_matches(const std::vector<std::string>& patterns, const config::Discovery& discovery,
                 std::string_view path) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    // People also write the whole path.
    const auto below = pattern.starts_with('/') || pattern.contains(":/")
                           ? Location(discovery.root).path_to(Location(pattern))
                           : std::nullopt;
    return matches(below ? "/" + *below : pattern, path);
  });
}

/// Hidden folders hold trash, snapshots and Hudi's own metadata table.
bool is_searched(const config::Discovery& discovery, std::string_view path) {
  const std::vector<std::string> names = names_in(path);
  return names.size() <= discovery.max_depth &&
         std::ranges::none_of(names,
                              [](const std::string& name) {
                                return name.starts_with('.') || name == "lost+found";
                              }) &&
         !any_matches(discovery.exclude, discovery, path);
}

DiscoveryError error_at(const config::Discovery& discovery, const std::string& folder,
                        const Error& error) {
  return {.folder = join_path(Location(discovery.root).text(), folder),
          .error = error.what(),
          .misconfigured = dynamic_cast<const ConfigError*>(&error) != nullptr};
}

namespace fs = std::filesystem;

/// A storage refuses to list a folder with a link to nowhere, which may be a partition. Among
/// tables, such a link must not hide the others. Nullopt if that is not what is wrong.
std::optional<std::vector<lake::FileStatus>> list_around_broken_links(const fs::path& folder) {
  std::vector<lake::FileStatus> entries;
  bool has_broken_link = false;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    std::error_code ignored;
    const bool is_broken = at->is_symlink(ignored) && !at->exists(ignored);
    const bool leads_back = at->is_symlink(ignored) && !is_broken &&
                            !fs::relative(folder, at->path(), ignored).native().starts_with("..");
    has_broken_link |= is_broken;
    entries.push_back({.name = at->path().filename(),
                       .is_folder = is_broken || (at->is_directory(ignored) && !leads_back)});
  }
  return has_broken_link && !error ? std::optional(entries) : std::nullopt;
}

/// Empty if the folder has gone. Throws Error, also if it is the root or a link to nowhere.
std::vector<lake::FileStatus> list(const config::Discovery& discovery, const lake::Storage& storage,
                                   const std::string& folder) {
  const Location root(discovery.root);
  const std::string path = join_path(root.path(), folder);
  std::optional<std::vector<lake::FileStatus>> entries;
  try {
    entries = storage.list(folder, lake::Listing::names);
  } catch (const LakeError&) {
    entries = root.is_local() ? list_around_broken_links(path) : std::nullopt;
    if (!entries) {
      throw;
    }
  }
  if (entries) {
    return *std::move(entries);
  }
  if (folder.empty()) {
    throw LakeError(std::format("The root {:?} does not exist, or is not a folder. Check the path.",
                                discovery.root));
  }
  if (std::error_code ignored; root.is_local() && fs::is_symlink(path, ignored)) {
    throw LakeError(std::format(
        "The link {:?} leads nowhere. Mount what it names, remove it, or exclude it.", path));
  }
  return {};
}

/// Of the paths that lead to one local table, keeps the real one, or else the shortest.
void keep_one_path_each(const fs::path& root, std::vector<std::string>& tables) {
  std::error_code error;
  const std::string real_root = fs::canonical(root, error);
  std::map<std::string, std::tuple<bool, std::size_t, std::string>> best;
  for (const std::string& table : tables) {
    const std::string unlinked = join_path(real_root, table);
    const std::string real = fs::canonical(root / table, error);
    const std::tuple path{real != unlinked, names_in(table).size(), table};
    auto& kept = best.try_emplace(error ? unlinked : real, path).first->second;
    kept = std::min(kept, path);
  }
  tables.clear();
  for (const auto& [real, path] : best) {
    tables.push_back(std::get<std::string>(path));
  }
}

/// Whether a folder has files, at once or below partition folders, and no other folder on the way.
bool holds_data(const lake::Storage& storage, std::string folder) try {
  for (std::size_t depth = 0; depth < lake::kMaxNesting; ++depth) {
    auto entries =
        storage.list(folder, lake::Listing::names).value_or(std::vector<lake::FileStatus>());
    const bool has_files = std::erase_if(entries, [](auto& one) { return !one.is_folder; }) > 0;
    if (entries.empty() ||
        !std::ranges::all_of(entries, [](auto& one) { return one.name.contains('='); })) {
      return entries.empty() && has_files;
    }
    folder = join_path(folder, entries.back().name);
  }
  return false;
} catch (const LakeError&) {
  return false;  // The search reports the folder, unless it is excluded.
}

/// Leaves out a Delta table's own folders, of which it may have thousands: partitions, or with
/// column mapping random names of two letters. One of each kind is looked at first, since the log
/// may be a stray one above other tables.
void erase_data_folders(const lake::Storage& storage, const std::string& table,
                        std::vector<lake::FileStatus>& entries) {
  const auto kind_of = [](const std::string& name) {
    return name.size() == 2 ? "" : name.substr(0, name.find('='));
  };
  std::map<std::string, std::vector<std::string>> kinds;
  for (const lake::FileStatus& entry : entries) {
    if (entry.is_folder && kind_of(entry.name) != entry.name) {
      kinds[kind_of(entry.name)].push_back(entry.name);
    }
  }
  std::erase_if(kinds, [&](const auto& kind) {
    constexpr std::size_t kFewShortNames = 16;  // People give such names too.
    return (kind.first.empty() && kind.second.size() <= kFewShortNames) ||
           !holds_data(storage, join_path(table, std::ranges::max(kind.second)));
  });
  std::erase_if(entries, [&](const lake::FileStatus& entry) {
    return entry.name == "_change_data" || kinds.contains(kind_of(entry.name));
  });
}

/// Walks down from a root, a level at a time.
class RootSearch {
 public:
  RootSearch(const config::Job& job, const engine::Environment& environment, const OpenTable& known)
      : discovery_(job.discovery),
        formats_(job.table.formats),
        environment_(environment),
        known_(known),
        storage_(environment.open_storage(Location(discovery_.root))) {}

  std::vector<std::string> run(std::size_t threads, TableSet& notes) && {
    while (!deeper_.empty()) {
      const std::vector<std::string> level = std::exchange(deeper_, {});
      for_each_index(level.size(), threads, [&](std::size_t index) {
        try {
          visit(level[index]);
        } catch (const Error& error) {
          const std::scoped_lock lock(mutex_);
          notes.errors.push_back(error_at(discovery_, level[index], error));
        }
      });
    }
    erase_outer_tables(notes.warnings);
    return std::move(tables_);
  }

 private:
  using enum source::TableFormat;

  void visit(const std::string& folder) {
    const Location location(join_path(discovery_.root, folder));
    const std::shared_ptr<const source::Source> known = known_ ? known_(location) : nullptr;
    // No table lies below one of Hudi's.
    const bool is_known_hudi = known && !source::is_delta(*known) && takes(hudi);
    auto found =
        is_known_hudi ? std::vector<lake::FileStatus>() : list(discovery_, *storage_, folder);
    const auto take_log = [&](source::TableFormat format) {
      return std::erase_if(found, [&](const lake::FileStatus& entry) {
               return entry.name == source::metadata_folder(format);
             }) > 0;
    };
    const bool has_timeline = is_known_hudi || take_log(hudi);
    bool is_table = has_timeline && takes(hudi);
    if (take_log(delta) && !is_table && takes(delta)) {
      is_table = known || source::holds_table(*environment_.open_storage(location), {delta});
      if (is_table && !has_timeline) {
        erase_data_folders(*storage_, folder, found);
      }
    }
    const std::scoped_lock lock(mutex_);
    if (is_table && is_wanted(discovery_, folder)) {
      tables_.push_back(folder);
    }
    if (has_timeline) {
      return;
    }
    for (const lake::FileStatus& entry : found) {
      if (entry.is_folder && is_searched(discovery_, join_path(folder, entry.name))) {
        deeper_.push_back(join_path(folder, entry.name));
      }
    }
  }

  [[nodiscard]] bool takes(source::TableFormat format) const {
    return std::ranges::contains(formats_, format);
  }

  /// A write to the wrong path leaves a Delta log above other tables, and must not hide them.
  void erase_outer_tables(std::vector<std::string>& warnings) {
    const std::set<std::string> all(tables_.begin(), tables_.end());
    std::erase_if(tables_, [&](const std::string& table) {
      const std::string prefix = table.empty() ? "" : table + "/";
      const auto inner = all.upper_bound(prefix);
      const bool is_outer = inner != all.end() && inner->starts_with(prefix);
      if (is_outer) {
        warnings.push_back(std::format(
            "{:?} has a _delta_log, but is passed over since it holds other tables. To sync it, "
            "list it under `tables:`.",
            join_path(Location(discovery_.root).text(), table)));
      }
      return is_outer;
    });
  }

  const config::Discovery& discovery_;
  const source::TableFormats& formats_;
  const engine::Environment& environment_;
  const OpenTable& known_;
  std::shared_ptr<const lake::Storage> storage_;
  std::mutex mutex_;
  std::vector<std::string> tables_;
  std::vector<std::string> deeper_{""};
};

}  // namespace

bool matches(std::string_view pattern, std::string_view path) {
  std::vector<std::string> parts = names_in(pattern);
  if (parts.size() == 1 && !pattern.starts_with('/') && !pattern.starts_with("./")) {
    parts.insert(parts.begin(), "**");
  }
  const std::vector<std::string> names = names_in(path);
  // Whether the parts so far can match exactly this many names.
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (const std::string& part : parts) {
    std::vector<bool> next(reached.size());
    for (std::size_t count = 0; count < next.size(); ++count) {
      next[count] = part == "**" ? reached[count] || (count > 0 && next[count - 1])
                                 : count > 0 && reached[count - 1] &&
                                       fnmatch(part.c_str(), names[count - 1].c_str(), 0) == 0;
    }
    reached = std::move(next);
  }
  return std::ranges::contains(reached, true);
}

bool is_wanted(const config::Discovery& discovery, std::string_view path) {
  return is_searched(discovery, path) &&
         (discovery.include.empty() || any_matches(discovery.include, discovery, path));
}

std::vector<std::string> find_tables(const config::Job& job, std::size_t threads,
                                     const engine::Environment& environment, const OpenTable& known,
                                     TableSet& notes) {
  const config::Discovery& discovery = job.discovery;
  std::vector<std::string> tables;
  try {
    tables = RootSearch(job, environment, known).run(threads, notes);
  } catch (const Error& error) {
    notes.errors.push_back(error_at(discovery, "", error));
    return {};
  }
  if (const Location root(discovery.root); root.is_local()) {
    keep_one_path_each(root.path(), tables);
  }
  std::ranges::sort(tables);
  return tables;
}

}  // namespace metasync::runner
