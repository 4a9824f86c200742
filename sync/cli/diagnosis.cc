#include "diagnosis.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <utility>

#include "metasync/engine/sync.h"
#include "metasync/errors.h"
#include "metasync/lake/delta.h"
#include "metasync/lake/snapshot.h"
#include "metasync/runner/tables.h"
#include "metasync/text.h"

namespace metasync::cli {
namespace {

using enum Finding::Level;
using Findings = std::vector<Finding>;

/// False if `work` threw, which is then a finding.
bool passes(const char* check, Findings& findings, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    findings.push_back(
        {check, failed, error.what(), dynamic_cast<const ConfigError*>(&error) != nullptr});
    return false;
  }
}

/// Null if it can't be used.
std::unique_ptr<catalog::MetaSyncOperations> check_catalog(const catalog::Endpoint& endpoint,
                                                           Findings& findings) {
  std::unique_ptr<catalog::MetaSyncOperations> usable;
  passes("catalog", findings, [&] {
    auto catalog = catalog::connect(endpoint);
    const catalog::Description description = catalog->describe();
    findings.push_back({"catalog", ok, description.server});
    for (const std::string& caution : description.cautions) {
      findings.push_back({"catalog", warning, caution});
    }
    usable = std::move(catalog);
  });
  return usable;
}

std::string describe_hudi(const Location& location) {
  lake::Snapshot snapshot{lake::Table(location)};
  const lake::TableConfig& config = snapshot.table().config();
  return std::format("{:?} is a {} table of version {}, with {} and {}.", location.text(),
                     to_string(config.type), config.version,
                     text::count_of(snapshot.schema().size(), "column"),
                     text::count_of(snapshot.timeline().commits().size(), "active commit"));
}

std::string describe_delta(const Location& location) {
  const lake::delta::Table table(location, lake::open_storage(location));
  const lake::delta::Version version = table.latest_commits().back().version;
  return std::format("{:?} is a Delta table at version {}, with {}.", location.text(), version,
                     text::count_of(table.read_definition(version).schema.size(), "column"));
}

bool check_storage(const engine::TableSettings& settings, Findings& findings) {
  return passes("storage", findings, [&] {
    const auto describe =
        source::is_delta(*engine::open_table(settings)) ? describe_delta : describe_hudi;
    findings.push_back({"storage", ok, describe(Location(settings.base_path))});
  });
}

/// That is only a warning, as it is for a sync. Any other fault is left to `check_storage`.
bool is_gone(const runner::ResolvedJob& resolved, Findings& findings) {
  if (resolved.job.table.search.entries.empty()) {
    return false;
  }
  try {
    std::ignore = engine::open_table(resolved.job.table);
  } catch (const engine::TableGone& gone) {
    findings.push_back(
        {"entry", warning, std::format("{}: {}", resolved.name.text(), gone.what())});
    return true;
  } catch (const Error&) {
    return false;
  }
  return false;
}

void check_entries(const engine::TableSettings& settings, catalog::MetaSyncOperations& catalog,
                   Findings& findings) {
  for (const engine::Outcome& outcome : engine::plan_table(settings, catalog)) {
    const std::string name = outcome.plan.name.text();
    if (outcome.status == engine::Status::failed) {
      findings.push_back(
          {"entry", failed, std::format("{}: {}", name, outcome.error), outcome.misconfigured});
    } else if (outcome.status == engine::Status::unchanged) {
      findings.push_back({"entry", ok, name + " is up to date."});
    } else {
      findings.push_back(
          {"entry", ok, std::format("{} would be {} by a sync.", name, to_string(outcome.status))});
    }
    for (const std::string& caution : outcome.plan.warnings) {
      findings.push_back({"entry", warning, std::format("{}: {}", name, caution)});
    }
  }
}

std::string describe_access(const Location& location) {
  try {
    return lake::open_storage(location)->describe_access();
  } catch (const Error&) {
    return "";
  }
}

/// How each store is reached, and where each mapped table is registered. A store that can't be
/// used is left for its tables' own checks to report.
std::vector<Finding> check_locations(const runner::TableSet& tables) {
  std::vector<Finding> stores;
  std::vector<Finding> mappings;
  for (const runner::ResolvedJob& resolved : tables.jobs) {
    const engine::TableSettings& table = resolved.job.table;
    if (!resolved.job.enabled || !resolved.in_shard || table.base_path.empty()) {
      continue;
    }
    const Location read(table.base_path);
    if (std::string access = describe_access(read);
        !access.empty() && !std::ranges::contains(stores, access, &Finding::message)) {
      stores.push_back({"storage", Finding::Level::ok, std::move(access)});
    }
    if (const Location registered = engine::catalog_location(table);
        registered.text() != read.text()) {
      mappings.push_back(
          {"storage", Finding::Level::ok,
           std::format("{:?} is {:?} to the catalog.", read.text(), registered.text())});
    }
  }
  stores.append_range(mappings);
  return stores;
}

}  // namespace

std::string_view to_string(Finding::Level level) {
  constexpr std::array<std::string_view, 3> kNames{"ok", "warning", "failed"};
  return kNames.at(std::to_underlying(level));
}

Findings diagnose(const config::Config& config) {
  Findings findings;
  std::map<const catalog::Endpoint*, std::unique_ptr<catalog::MetaSyncOperations>> catalogs;
  const auto catalog_of = [&](const config::Job& job) {
    const auto [known, is_new] = catalogs.try_emplace(job.endpoint.get());
    if (is_new) {
      known->second = check_catalog(*job.endpoint, findings);
    }
    return known->second.get();
  };
  for (const config::Job* job : config.all_jobs()) {
    if (job->enabled) {
      catalog_of(*job);
    }
  }
  const runner::TableSet found = runner::resolve_tables(config);
  findings.append_range(check_locations(found));
  for (const runner::DiscoveryError& failure : found.errors) {
    findings.push_back({"storage", failed, failure.error, failure.misconfigured});
  }
  for (const runner::ResolvedJob& resolved : found.jobs) {
    const engine::TableSettings& table = resolved.job.table;
    if (!resolved.job.enabled || !resolved.in_shard || table.base_path.empty()) {
      continue;
    }
    catalog::MetaSyncOperations* catalog = catalog_of(resolved.job);
    if (!is_gone(resolved, findings) && check_storage(table, findings) && catalog != nullptr &&
        passes("entry", findings, [&] { runner::check_name_conflict(resolved, *catalog); })) {
      check_entries(table, *catalog, findings);
    }
  }
  return findings;
}

}  // namespace metasync::cli
