#include "metasync/engine/status.h"

#include <algorithm>

#include "engine/entries.h"
#include "engine/lag.h"
#include "metasync/errors.h"

namespace metasync::engine {

std::vector<Lag> measure_lag(const TableSettings& settings, catalog::MetaSyncOperations& catalog,
                             const Environment& environment) {
  const std::shared_ptr<const source::Source> table = open_table(settings, environment);
  const std::vector<ObservedView> entries =
      find_entries(adjusted_to(settings, *table, catalog.capabilities()), *table, catalog);
  const std::unique_ptr<source::Snapshot> snapshot = table->snapshot();
  const auto now = environment.now();
  std::vector<Lag> lags;
  for (const auto& [view, observed] : entries) {
    // Another table's watermark says nothing of this one.
    if (const std::string refusal =
            observed.entry ? refusal_of(*observed.entry, *table, catalog_location(settings), {})
                           : "";
        !refusal.empty()) {
      throw CatalogRefusal(view.name.text() + ": " + refusal);
    }
    Lag& lag = lags.emplace_back(lag_of(observed, *snapshot));
    lag.name = view.name;
    lag.time_behind = std::chrono::floor<std::chrono::seconds>(
        now - std::min(now, lag.behind_since.value_or(now)));
  }
  return lags;
}

}  // namespace metasync::engine
