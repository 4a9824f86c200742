#include "metasync/lake/snapshot.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include <nlohmann/json.hpp>

#include "metasync/errors.h"
#include "metasync/lake/cursor.h"
#include "source/hudi/partitioning.h"
#include "source/hudi/source.h"

namespace metasync::source::hudi {
namespace {

using Json = nlohmann::json;
using Spans = std::map<std::string, std::string>;

Cursor write_cursor(const lake::Cursor& cursor) {
  Spans commits;
  for (const lake::Cursor::Span& span : cursor.commits) {
    commits.emplace(span.since, span.digest);
  }
  return Json{{"commits", commits},
              {"pending", cursor.pending},
              {"cleaned", cursor.cleaned},
              {"undone", cursor.last_rollback},
              {"stray", cursor.oldest_uncommitted},
              {"count", cursor.count}}
      .dump();
}

/// Nullopt if it is damaged, or is another format's.
std::optional<lake::Cursor> read_cursor(const Cursor& text) try {
  const Json json = Json::parse(text);
  lake::Cursor cursor{.pending = json.at("pending"),
                      .cleaned = json.at("cleaned"),
                      .last_rollback = json.at("undone"),
                      .oldest_uncommitted = json.at("stray"),
                      .count = json.value("count", std::size_t{0})};
  for (const auto& [since, digest] : json.at("commits").get<Spans>()) {
    cursor.commits.push_back({.since = since, .digest = digest});
  }
  return cursor;
} catch (const Json::exception&) {
  return std::nullopt;
}

std::vector<Commit> commits_among(std::span<const lake::Instant> instants) {
  std::vector<Commit> commits;
  for (const lake::Instant& instant : instants | std::views::filter(&lake::Instant::is_write)) {
    commits.push_back(
        {.id = instant.time, .written = instant.file.modified, .completion = instant.completion});
  }
  return commits;
}

class HudiSnapshot final : public Snapshot {
 public:
  explicit HudiSnapshot(const lake::Table& table)
      : lake_(table), commits_(commits_among(timeline().commits())) {}

  const std::vector<Commit>& commits() const override { return commits_; }
  const lake::Schema& schema() override { return lake_.schema(); }
  Paths indexed_partitions() override { return lake_.indexed_partitions(); }

  // The table's entries share this snapshot, and an earlier one may have used the index.
  Paths live_partitions() override {
    lake_.confirm_live(Paths(lake_.live_partitions()));
    return lake_.live_partitions();
  }

  std::optional<Paths> confirm_live(const Paths& unregistered) override {
    lake_.confirm_live(unregistered);
    return lake_.live_partitions();
  }

  std::unique_ptr<Partitioning> partitioning(const MappingSettings& mapping,
                                             const std::optional<catalog::Table>& entry,
                                             bool dashes) override {
    auto made = std::make_unique<HudiPartitioning>(mapping.partitions, lake_, dashes);
    made->read_counts_as_times(schema(), entry, mapping.support_timestamp.value_or(true));
    return made;
  }

  Cursor cursor(const Cursor& before) override {
    lake::Cursor now = lake::Cursor::at_end_of(timeline());
    now.note_uncommitted(lake_.oldest_uncommitted_file());
    now.note_uncommitted(before.empty() ? "" : read_cursor(before).value().oldest_uncommitted);
    return write_cursor(now);
  }

  Changes changes_since(const Cursor& cursor) override {
    const lake::NewInstants unseen = new_instants_since(cursor);
    return {.unknown_because = unseen.unknown_because,
            .commits = commits_among(unseen.instants),
            .has_completed_work = !unseen.instants.empty(),
            .needs_reading = !unseen.to_read().empty(),
            .has_archived = unseen.has_archived};
  }

  std::expected<Touched, std::string> touched_since(const Cursor& cursor) override {
    const lake::NewInstants unseen = new_instants_since(cursor);
    if (unseen.has_archived &&
        lake::has_archived_late_write(read_cursor(cursor).value(), lake_.table(), timeline())) {
      return std::unexpected("a write that no sync saw has been archived");
    }
    lake::TouchedPartitions touched = lake_.touched_by(unseen.to_read());
    return Touched{std::move(touched.written_only), std::move(touched.replaced_or_deleted)};
  }

  Paths written_by(std::span<const Commit> commits) override {
    std::vector<lake::Instant> instants;
    for (const Commit& commit : commits) {
      instants.push_back(instant_of(commit));
    }
    const lake::TouchedPartitions touched = lake_.touched_by(instants);
    Paths written;
    std::ranges::merge(touched.written_only, touched.replaced_or_deleted,
                       std::back_inserter(written));
    return written;
  }

  Paths live_among(const Paths& paths, const Cursor& since) override {
    const std::vector<lake::Instant> unseen = new_instants_since(since).instants;
    lake_.confirm_live(paths);
    lake_.prefetch_liveness(paths, unseen);
    Paths live;
    std::ranges::copy_if(paths, std::back_inserter(live),
                         [&](const std::string& path) { return lake_.is_live(path, unseen); });
    return live;
  }

  std::set<std::string> all_missing(const Paths& before, std::span<const catalog::Partition> listed,
                                    bool is_new_here) override {
    return hudi::all_missing(lake_, before, listed, is_new_here);
  }

  std::set<std::string> still_missing(const Paths& before,
                                      std::span<const catalog::Partition> listed, const Paths& dead,
                                      const Cursor& since) override {
    return hudi::still_missing(lake_, before, listed, dead, new_instants_since(since).instants);
  }

  bool is_added_empty(const std::string& path) override {
    return !lake_.is_live(path) && lake_.is_added_empty(path);
  }

  // A folder can look dead only because the cleaner, behind a newer commit, removed the files that
  // our snapshot knows. So a drop must hold for the timeline as it is now, too. A store's listing
  // may also have been cut off with no error, so there the folder is always listed again.
  void confirm_dead(const Paths& paths) override {
    lake::Snapshot now(lake_.table());
    const auto name = [](const lake::Instant& instant) {
      return std::string_view(instant.file.name);
    };
    if (lake_.table().location().is_local() &&
        std::ranges::equal(now.timeline().instants(), timeline().instants(), {}, name, name)) {
      return;
    }
    now.prefetch_liveness(paths);
    for (const std::string& path : paths) {
      if (now.is_live(path) && !lake_.is_live(path)) {
        throw LakeChanged(std::format(
            "{:?} was written while the table was being read, or a listing was cut off. Run again.",
            lake_.table().describe(path)));
      }
    }
  }

  lake::Schema meta_columns(const std::optional<catalog::Table>& entry) override {
    lake::Schema fields = lake::meta_fields();
    // In Flink's changelog mode the files have this column, though no commit's schema names it.
    const lake::Field operation{.name = "_hoodie_operation", .nullable = true};
    if (entry && std::ranges::contains(entry->columns, operation.name, &catalog::Column::name) &&
        !std::ranges::contains(schema(), operation.name, &lake::Field::name)) {
      fields.push_back(operation);
    }
    return fields;
  }

  lake::Schema schema_with_history() override { return lake_.schema_with_history(); }
  bool has_whole_history() override { return !lake_.has_archive(); }

  catalog::Properties description(const MappingSettings& mapping) override {
    return describe_table(lake_, mapping);
  }

  // Layout 1 has only the files' times for it.
  std::string last_completion() const override {
    if (commits_.empty()) {
      return "";
    }
    const Time last = std::ranges::max_element(commits_, {}, &Commit::written)->written;
    return timeline().last_completion().value_or(lake::format_instant_time(
        std::chrono::floor<lake::FileTime::duration>(last), /*utc=*/false));
  }

  Operation operation_of(const Commit& commit) override {
    const std::string_view operation = lake_.operation_of(instant_of(commit));
    if (operation == "COMPACT" || operation == "LOG_COMPACT" || operation == "CLUSTER") {
      return Operation::table_service;
    }
    if (operation == "DELETE_PARTITION") {
      return Operation::drop_partitions;
    }
    return lake_.is_ddl(instant_of(commit)) ? Operation::alter_schema : Operation::write;
  }

  Time completion_of(const Commit& commit) const override {
    return lake_.table().time_of(instant_of(commit));
  }

  std::vector<Time> creation_times(Time now) override {
    if (commits_.empty() && std::ranges::any_of(timeline().instants(), &lake::Instant::is_write)) {
      return {now};  // AS SELECT registers the table after its write, however long that is.
    }
    std::vector<Time> times;
    if (!commits_.empty()) {
      times.push_back(commits_.front().written);
    }
    const auto files = lake_.table().storage().list(".hoodie", lake::Listing::files);
    for (const lake::FileStatus& file : files.value_or(std::vector<lake::FileStatus>())) {
      if (file.name == "hoodie.properties") {
        times.emplace_back(file.modified);
      }
    }
    return times;
  }

 private:
  const lake::Timeline& timeline() const { return lake_.timeline(); }

  const lake::Instant& instant_of(const Commit& commit) const {
    return *std::ranges::lower_bound(timeline().commits(), commit.id, {}, &lake::Instant::time);
  }

  lake::NewInstants new_instants_since(const Cursor& text) const {
    const std::optional<lake::Cursor> cursor = text.empty() ? std::nullopt : read_cursor(text);
    return cursor
               ? lake::new_instants_since(*cursor, timeline())
               : lake::NewInstants{.unknown_because = "the sync state is not one of a Hudi table"};
  }

  lake::Snapshot lake_;
  std::vector<Commit> commits_;
};

}  // namespace

std::unique_ptr<Snapshot> make_snapshot(const lake::Table& table) {
  return std::make_unique<HudiSnapshot>(table);
}

}  // namespace metasync::source::hudi
