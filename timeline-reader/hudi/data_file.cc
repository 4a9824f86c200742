#include "hudi/data_file.h"

#include "metasync/text.h"

namespace metasync::lake {
namespace {

constexpr auto kNone = std::string_view::npos;

/// .<file id>_<time>.log.<number>_<write token>
std::optional<DataFile> parse_log(std::string_view name) {
  const std::string_view stem = name.substr(1, name.find(".log.", 1) - 1);
  const std::size_t cut = stem.rfind('_');
  if (stem.size() + 1 == name.size() || name.ends_with(".crc") || cut == kNone) {
    return std::nullopt;
  }
  return DataFile{.file_id = stem.substr(0, cut), .time = stem.substr(cut + 1), .is_log = true};
}

/// <file id>_<write token>_<time>.<format>
std::optional<DataFile> parse_base(std::string_view name) {
  const std::string_view stem = name.substr(0, name.rfind('.'));
  const std::size_t first = stem.find('_');
  const std::size_t last = stem.rfind('_');
  if (!has_base_file_extension(name) || first == last) {
    return std::nullopt;
  }
  return DataFile{.file_id = stem.substr(0, first), .time = stem.substr(last + 1)};
}

}  // namespace

std::optional<DataFile> DataFile::parse(std::string_view name) {
  const std::optional<DataFile> file = parse_in_metadata_table(name);
  return file && is_instant_time(file->time) ? file : std::nullopt;
}

std::optional<DataFile> DataFile::parse_in_metadata_table(std::string_view name) {
  const std::optional<DataFile> file = name.starts_with('.') ? parse_log(name) : parse_base(name);
  return file && !file->file_id.empty() && text::is_digits(file->time) ? file : std::nullopt;
}

bool is_instant_time(std::string_view text) {
  return (text.size() == 14 || text.size() == 17) && text::is_digits(text);
}

bool has_base_file_extension(std::string_view name) {
  return name.ends_with(".parquet") || name.ends_with(".orc") || name.ends_with(".hfile") ||
         name.ends_with(".lance");
}

std::optional<std::string> tidy_relative_path(std::string_view path) {
  std::string tidy;
  for (const std::string_view name : text::split(path, '/')) {
    if (name == ".." || name.contains('\0')) {
      return std::nullopt;
    }
    if (!name.empty() && name != ".") {
      tidy.append(tidy.empty() ? "" : "/").append(name);
    }
  }
  return tidy;
}

}  // namespace metasync::lake
