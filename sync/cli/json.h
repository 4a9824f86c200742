#pragma once

#include <span>
#include <string>
#include <string_view>

#include "command.h"
#include "diagnosis.h"
#include "inspection.h"
#include "metasync/engine/status.h"

// What --json prints. It is all made here, so that the JSON library is compiled once.
namespace metasync::cli {

[[nodiscard]] std::string sync_json(std::span<const OutcomeRow> rows);
/// The same with each table's drift and changes.
[[nodiscard]] std::string plan_json(std::span<const OutcomeRow> rows);
[[nodiscard]] std::string status_json(std::span<const Row<engine::Lag>> rows);
/// A row's result is whether an entry was dropped.
[[nodiscard]] std::string drop_json(std::span<const Row<bool>> rows);
[[nodiscard]] std::string inspection_json(const Inspection& inspection);
[[nodiscard]] std::string doctor_json(std::span<const Finding> findings);

/// For a run that failed as a whole.
[[nodiscard]] std::string error_json(std::string_view error);
[[nodiscard]] std::string version_json(std::string_view version);

}  // namespace metasync::cli
