#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace metasync {

/// A folder or file as Hadoop spells it: an optional scheme and authority, and a path that is
/// not percent-encoded. With no scheme it is on the local disk.
class Location {
 public:
  /// Drops doubled and trailing slashes and resolves "." and "..". A relative local path is
  /// taken from the working directory.
  explicit Location(std::string_view text);

  /// In lower case; empty if none was given.
  [[nodiscard]] const std::string& scheme() const { return scheme_; }
  /// The host or bucket; empty if none was given.
  [[nodiscard]] const std::string& authority() const { return authority_; }
  /// Starts with "/", and ends with one only at the root.
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_local() const { return scheme_.empty() || scheme_ == "file"; }

  /// The tidied text, with a scheme only if one was given.
  [[nodiscard]] std::string text() const;
  /// The same, always with a scheme: a server would read a bare path on its own default file
  /// system.
  [[nodiscard]] std::string qualified() const;

  /// Whether both name one place. Aliases of a scheme (s3, s3a) are equal, and an absent host or
  /// port matches any.
  [[nodiscard]] bool same_as(const Location& other) const;

  /// The path from here down to `other`, or nullopt if `other` is not below this folder.
  [[nodiscard]] std::optional<std::string> path_to(const Location& other) const;

 private:
  [[nodiscard]] bool same_file_system(const Location& other) const;

  std::string scheme_;
  std::string authority_;
  std::string path_;
};

/// `folder` and `name` with one slash between them. Either may be empty.
[[nodiscard]] std::string join_path(std::string_view folder, std::string_view name);

}  // namespace metasync
