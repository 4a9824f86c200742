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
/// A row's result is the commit that was waited for.
[[nodiscard]] std::string wait_json(std::span<const Row<std::optional<std::string>>> rows);
[[nodiscard]] std::string discover_json(std::span<const Row<bool>> rows);
/// A row's result is whether an entry was dropped.
[[nodiscard]] std::string drop_json(std::span<const Row<bool>> rows, bool is_dry_run);
[[nodiscard]] std::string inspection_json(const Inspection& inspection);
[[nodiscard]] std::string doctor_json(std::span<const Finding> findings);

/// For a run that failed as a whole.
[[nodiscard]] std::string error_json(std::string_view error);
/// The end of a log line's object, from its message on.
[[nodiscard]] std::string log_fields_json(std::string_view message,
                                          const std::map<std::string, std::string>& fields);
/// On one line, so that a caller can wait for it.
[[nodiscard]] std::string listening_json(std::string_view url);
[[nodiscard]] std::string version_json(std::string_view version);

}  // namespace metasync::cli
