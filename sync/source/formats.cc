#include "metasync/source/formats.h"

#include <algorithm>
#include <format>

#include "metasync/text.h"
#include "source/delta/source.h"
#include "source/hudi/source.h"

namespace metasync::source {

std::string_view to_string(TableFormat format) {
  return format == TableFormat::hudi ? "Hudi" : "Delta";
}

bool is_delta(const Source& table) { return table.format() == to_string(TableFormat::delta); }

std::string_view metadata_folder(TableFormat format) {
  return format == TableFormat::hudi ? ".hoodie" : lake::delta::kLogFolder;
}

std::shared_ptr<const Source> open(const Location& location,
                                   const std::shared_ptr<const lake::Storage>& storage,
                                   const TableFormats& formats) {
  TableFormats absent;
  std::vector<std::string> expected;
  std::vector<std::string> causes;
  for (const TableFormat format : formats) {
    if (format == TableFormat::hudi) {
      if (std::optional<lake::Table> table = lake::Table::find(location, storage)) {
        return hudi::make_source(*std::move(table));
      }
      causes.emplace_back(".hoodie/hoodie.properties is missing or empty");
    } else {
      if (lake::delta::holds_table(*storage)) {
        return delta::make_source({location, storage}, [storage, absent] {
          return !holds_table(*storage, absent) && lake::delta::holds_table(*storage);
        });
      }
      causes.emplace_back("_delta_log has no commit");
    }
    absent.push_back(format);
    expected.push_back(std::format("a {} table", to_string(format)));
  }
  lake::throw_no_table(
      location, *storage,
      std::format("{}: {}", text::join(expected, " or "), text::join(causes, ", and ")));
}

bool holds_table(const lake::Storage& storage, const TableFormats& formats) {
  return std::ranges::any_of(formats, [&](TableFormat format) {
    return format == TableFormat::hudi
               ? storage.read(".hoodie/hoodie.properties", {.length = 1}).has_value()
               : lake::delta::holds_table(storage);
  });
}

bool is_known_entry(const catalog::Table& entry) {
  return hudi::is_hudi_entry(entry) || delta::is_adoptable(entry);
}

}  // namespace metasync::source
