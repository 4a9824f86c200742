#pragma once

#include <functional>
#include <span>
#include <string>

#include "report/json.h"
#include "report/plan_diff.h"

/// All that a table's plans change, as one list with each value before and after.
namespace metasync::report {

/// Visits the parts "partition", "partition_columns", "touch" and "withheld". A partition's value
/// is its location. `plan` is of the entry that `changes` are for.
void visit_partitions(const engine::PartitionChanges& changes, const engine::Plan& plan,
                      const std::function<void(const Difference&)>& visit);

/// A change that several of the table's views share is visited once. `entries` names those that it
/// is for, and is empty if it is for all.
void visit_changes(
    std::span<const engine::Plan* const> plans,
    const std::function<void(const Difference&, std::span<const std::string> entries)>& visit);

[[nodiscard]] Json change_json(const Difference& change, std::span<const std::string> entries = {});

}  // namespace metasync::report
