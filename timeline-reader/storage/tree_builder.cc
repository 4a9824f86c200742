#include "storage/tree_builder.h"

#include <algorithm>
#include <tuple>

namespace metasync::lake {

void TreeBuilder::add(const FileStatus& found) {
  std::string folder = folder_;
  for (std::string_view rest = found.name;;) {
    const std::size_t slash = rest.find('/');
    const std::string_view name = rest.substr(0, slash);
    // No Hadoop path reaches the first three, and the last is how EMR marks a folder.
    if (name.empty() || name == "." || name == ".." || name.ends_with("_$folder$")) {
      return;
    }
    const bool is_last = slash == std::string_view::npos;
    FileStatus entry{.name = std::string(name), .is_folder = !is_last || found.is_folder};
    if (!entry.is_folder) {
      entry.size = found.size;
      entry.modified = found.modified;
    }
    std::vector<FileStatus>& entries = tree_[folder];
    if (entries.empty() || !entries.back().is_folder || entries.back().name != name) {
      entries.push_back(std::move(entry));
    }
    if (is_last || !deep_) {
      return;
    }
    folder = join_path(folder, name);
    rest.remove_prefix(slash + 1);
  }
}

Tree TreeBuilder::finish() && {
  for (auto& [folder, entries] : tree_) {
    std::ranges::sort(entries, [](const FileStatus& a, const FileStatus& b) {
      return std::tie(a.name, b.is_folder) < std::tie(b.name, a.is_folder);
    });
    entries.erase(std::ranges::unique(entries, {}, &FileStatus::name).begin(), entries.end());
  }
  return std::move(tree_);
}

}  // namespace metasync::lake
