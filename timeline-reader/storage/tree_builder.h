#pragma once

#include <string>
#include <string_view>

#include "metasync/lake/storage.h"

namespace metasync::lake {

/// Turns the paths that a store lists below one folder into the listings of folders.
class TreeBuilder {
 public:
  /// Unless `deep`, only the listing of `folder` itself is made.
  TreeBuilder(std::string_view folder, bool deep) : folder_(folder), deep_(deep) {}

  /// The entry's name is its path from the folder.
  void add(const FileStatus& found);

  /// A folder that also has an object of its own name to mark it is listed once.
  [[nodiscard]] Tree finish() &&;

 private:
  std::string folder_;
  bool deep_;
  Tree tree_;
};

}  // namespace metasync::lake
