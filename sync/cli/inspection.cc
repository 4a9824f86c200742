#include "inspection.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "metasync/engine/sync.h"
#include "metasync/errors.h"
#include "metasync/lake/snapshot.h"
#include "metasync/source/hive_types.h"
#include "metasync/text.h"
#include "terminal.h"

namespace metasync::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::vector<catalog::Column> columns_of(const lake::Schema& schema) {
  std::vector<catalog::Column> columns;
  for (const lake::Field& field : schema) {
    columns.push_back({.name = field.name,
                       .type = source::to_hive_type(field, true).text(),
                       .comment = field.comment});
  }
  return columns;
}

void inspect_hudi(const Location& location, Inspection& inspection) {
  lake::Snapshot snapshot{lake::Table(location)};
  const lake::Timeline& timeline = snapshot.timeline();
  Inspection::Hudi hudi{.config = snapshot.table().config(),
                        .partitions = snapshot.live_partitions(),
                        .last_completion = timeline.last_completion(),
                        .timeline = timeline.instants(),
                        .unfinished = snapshot.table().read_unfinished(timeline)};
  std::erase(hudi.partitions, "");
  inspection.columns = columns_of(snapshot.schema());
  // These are Hudi's, though a writer's schema may hold one, as with _hoodie_is_deleted.
  std::erase_if(inspection.columns,
                [](const auto& one) { return one.name.starts_with("_hoodie_"); });
  inspection.partition_fields.assign_range(hudi.config.partition_fields |
                                           std::views::transform(&lake::PartitionField::name));
  inspection.last_commit = timeline.last_commit();
  inspection.details = std::move(hudi);
}

void inspect_delta(const Location& location, Inspection& inspection) {
  const lake::delta::Table table(location, lake::open_storage(location));
  const std::vector<lake::delta::CommitFile> files = table.latest_commits();
  lake::delta::Definition definition = table.read_definition(files.back().version);
  Inspection::Delta delta{.protocol = std::move(definition.protocol)};
  for (const lake::delta::CommitFile& file : files) {
    delta.commits.push_back(table.read_commit(file));
  }
  inspection.columns = columns_of(definition.schema);
  inspection.partition_fields = std::move(definition.partition_columns);
  inspection.last_commit = lake::delta::to_digits(files.back().version);
  inspection.details = std::move(delta);
}

Inspection inspect_once(const engine::TableSettings& settings) {
  const Location location(settings.base_path);
  const std::shared_ptr<const source::Source> table = engine::open_table(settings);
  Inspection inspection{.name = table->name(), .base_path = redact(location.text())};
  (source::is_delta(*table) ? inspect_delta : inspect_hudi)(location, inspection);
  return inspection;
}

/// A title and its rows, or only the last few of them.
std::string section(std::string_view title, const Rows& rows, bool whole) {
  constexpr std::size_t kShown = 10;
  if (rows.empty()) {
    return "";
  }
  const std::size_t shown = whole ? rows.size() : std::min(rows.size(), kShown);
  const std::string count =
      shown == rows.size() ? std::to_string(shown)
                           : std::format("last {} of {}; --verbose lists all", shown, rows.size());
  return std::format("\n{} ({})\n{}", title, count, align(std::span(rows).last(shown), "  "));
}

std::vector<std::string> instant_row(const lake::Instant& instant) {
  return {instant.time, std::string(to_string(instant.action)),
          std::string(to_string(instant.state)), instant.completion};
}

std::string type_text(const Inspection::Hudi& hudi) {
  return std::format("{}, version {}, {}", to_string(hudi.config.type), hudi.config.version,
                     printable(hudi.config.base_file_format));
}

std::string type_text(const Inspection::Delta& delta) {
  const std::string features = text::join(delta.protocol.reader_features, ", ");
  return std::format("Delta Lake, reader version {}{}{}", delta.protocol.reader_version,
                     features.empty() ? "" : ", with ", features);
}

std::string details_text(const Inspection::Hudi& hudi, bool verbose) {
  Rows partitions;
  for (const std::string& partition : hudi.partitions) {
    partitions.push_back({printable(partition)});
  }
  Rows timeline;
  for (const lake::Instant& instant : hudi.timeline) {
    timeline.push_back(instant_row(instant));
  }
  std::string text =
      section("Partitions", partitions, verbose) + section("Timeline", timeline, verbose);
  for (const lake::UnfinishedWrite& write : hudi.unfinished) {
    Rows markers;
    for (const lake::Marker& marker : write.markers) {
      markers.push_back({printable(marker.type), printable(marker.file)});
    }
    const std::string title =
        std::format("Unfinished {} {}", to_string(write.instant.action), write.instant.time);
    text += markers.empty() ? std::format("\n{}: no markers\n", title)
                            : section(title + ": markers", markers, verbose);
  }
  return text;
}

std::string details_text(const Inspection::Delta& delta, bool verbose) {
  Rows commits;
  for (const lake::delta::Commit& commit : delta.commits) {
    commits.push_back({std::to_string(commit.version), printable(commit.operation),
                       std::format("{:%FT%TZ}", commit.time)});
  }
  return section("Latest commits", commits, verbose);
}

}  // namespace

Inspection inspect(const engine::TableSettings& settings) {
  constexpr int kAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    try {
      return inspect_once(settings);
    } catch (const LakeChanged&) {
      if (attempt == kAttempts) {
        throw;
      }
    }
  }
}

std::string inspection_text(const Inspection& inspection, bool verbose) {
  const std::string fields = text::join(inspection.partition_fields, ", ");
  const Rows facts{
      {"table", printable(inspection.name.table)},
      {"path", printable(inspection.base_path)},
      {"type", std::visit([](const auto& own) { return type_text(own); }, inspection.details)},
      {"partitioned by", fields.empty() ? "nothing recorded" : printable(fields)},
      {"last commit", inspection.last_commit.value_or("none")}};
  Rows columns;
  for (const catalog::Column& column : inspection.columns) {
    columns.push_back({printable(column.name), printable(column.type)});
    if (!column.comment.empty()) {
      columns.back().push_back(std::format("{:?}", redact(column.comment)));
    }
  }
  return align(facts) + section("Columns", columns, true) +
         std::visit([&](const auto& own) { return details_text(own, verbose); },
                    inspection.details);
}

}  // namespace metasync::cli
