#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "metasync/lake/storage.h"
#include "metasync/source/source.h"

/// The table formats that are built in: Hudi and Delta Lake.
namespace metasync::source {

/// What may follow a table's name in that of one of its views.
inline constexpr std::array<std::string_view, 2> kViewSuffixes{"_ro", "_rt"};

/// As Source::format gives it.
[[nodiscard]] std::string_view to_string(TableFormat format);
[[nodiscard]] bool is_delta(const Source& table);
[[nodiscard]] inline TableFormat format_of(const Source& table) {
  return is_delta(table) ? TableFormat::delta : TableFormat::hudi;
}

/// The folder that makes its parent a table.
[[nodiscard]] std::string_view metadata_folder(TableFormat format);

/// `storage` is rooted at `location`. Throws LakeError if there is no table of these formats.
[[nodiscard]] std::shared_ptr<const Source> open(
    const Location& location, const std::shared_ptr<const lake::Storage>& storage,
    const TableFormats& formats = all_formats());

/// Whether the storage is rooted at a table of these formats. It makes only a few requests.
[[nodiscard]] bool holds_table(const lake::Storage& storage, const TableFormats& formats);

/// Source::recognizes, for any of these formats.
[[nodiscard]] bool is_known_entry(const catalog::Table& entry);

}  // namespace metasync::source
