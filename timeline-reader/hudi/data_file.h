#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace metasync::lake {

/// What the name of a base file or log file says. The views point into that name.
struct DataFile {
  std::string_view file_id;
  std::string_view time;  // Up to table version 7, a log file has its base file's time.
  bool is_log = false;

  /// Nullopt for a name that is not Hudi's.
  [[nodiscard]] static std::optional<DataFile> parse(std::string_view name);
  /// The same for a file of the metadata table, whose times may have three more digits.
  [[nodiscard]] static std::optional<DataFile> parse_in_metadata_table(std::string_view name);
};

/// Whether it has the 14 or 17 digits of an instant's time.
[[nodiscard]] bool is_instant_time(std::string_view text);

/// Whether the name ends as a base file's does.
[[nodiscard]] bool has_base_file_extension(std::string_view name);

/// Without doubled, leading or trailing slashes. Nullopt if it could lead out of its folder.
[[nodiscard]] std::optional<std::string> tidy_relative_path(std::string_view path);

}  // namespace metasync::lake
