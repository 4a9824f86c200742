#pragma once

#include <functional>
#include <memory>

#include "metasync/lake/delta.h"
#include "metasync/source/source.h"

namespace metasync::source::delta {

/// `is_current` tells whether the folder is still to be read as a Delta table.
[[nodiscard]] std::shared_ptr<const Source> make_source(lake::delta::Table table,
                                                        std::function<bool()> is_current);
[[nodiscard]] std::unique_ptr<Snapshot> make_snapshot(const lake::delta::Table& table);

/// Whether the entry is a Delta table's, and one that we may write.
[[nodiscard]] bool is_adoptable(const catalog::Table& entry);

}  // namespace metasync::source::delta
