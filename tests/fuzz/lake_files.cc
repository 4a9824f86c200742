#include <algorithm>
#include <format>

#include "hudi/instant_details.h"
#include "metasync/errors.h"
#include "metasync/lake/activity.h"
#include "metasync/lake/cursor.h"
#include "metasync/lake/snapshot.h"
#include "metasync/source/hive_types.h"
#include "metasync/text.h"
#include "source/hudi/partitioning.h"
#include "support/lake/memory_lake.h"
#include "support/lake/table_writer.h"
#include "targets.h"

namespace metasync::fuzz {
namespace {

constexpr std::string_view kProperties = ".hoodie/hoodie.properties";
constexpr std::string_view kTime = "20240101000000000";

std::string rich_schema() {
  return writer::avro_schema({
      {"id", "string", "Its key"},
      {"at", R"({"type":"long","logicalType":"timestamp-micros"})"},
      {"fee", R"({"type":"fixed","name":"m","size":5,"logicalType":"decimal","precision":9})"},
      {"tags", R"({"type":"map","values":{"type":"array","items":["null","m","int"]}})"},
  });
}

std::string read_whole(const writer::MemoryLake& lake, std::string_view path) {
  return lake.read(path, {.length = std::string::npos}).value();
}

void read_everything(const writer::MemoryLake& lake) {
  lake::Snapshot snapshot(lake::Table(Location(lake.location()), lake.storage()));
  const lake::Timeline& timeline = snapshot.timeline();
  require(std::ranges::none_of(
      lake::new_instants_since(lake::Cursor::at_end_of(timeline), timeline).instants,
      &lake::Instant::is_write));
  std::ignore = snapshot.table().read_markers(kTime);
  for (const std::string& path : snapshot.touched_by(timeline.commits()).replaced_or_deleted) {
    std::ignore = snapshot.why_not_live(path);
  }
  std::ignore = snapshot.written_but_not_live();
  for (const lake::Field& column : snapshot.schema_with_history()) {
    require(!source::to_hive_type(column, true).text().empty());
  }
  const source::hudi::HudiPartitioning partitioning({}, snapshot, /*dashes=*/false);
  const std::size_t keys = partitioning.keys().size();
  for (const std::string& path : keys == 0 ? source::Paths() : snapshot.live_partitions()) {
    const auto values = partitioning.values_at(path);
    require(!values || values->size() == keys);
  }
}

bool is_readable(const writer::MemoryLake& lake) {
  try {
    read_everything(lake);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Damage must be reported, not thrown.
bool has_whole_history(const writer::MemoryLake& lake) {
  bool is_whole = true;
  const auto check = [](const lake::Activity& activity) {
    require(text::is_digits(activity.time) && !activity.action.empty());
    require(!activity.written || (activity.written->records >= 0 && activity.written->bytes >= 0));
  };
  lake::read_activity(lake::Table(Location(lake.location()), lake.storage()), true,
                      {.instant = check, .damage = [&](const std::string&) { is_whole = false; }});
  return is_whole;
}

/// As a large file is read.
bool is_readable_in_pieces(std::string_view input) try {
  const lake::NextPiece next = [&] {
    const std::string piece(input.substr(0, 7));
    input.remove_prefix(piece.size());
    return piece;
  };
  lake::InstantDetails details;
  lake::read_document(next, [&](lake::Value& root) { details.read(root, lake::Detail::all, {}); });
  return true;
} catch (const lake::Malformed&) {
  return false;
}

bool run_instant_file(std::string_view input) {
  std::ignore = is_readable_in_pieces(input);
  writer::MemoryLake lake;
  lake.write(std::string(kProperties), "hoodie.table.name=t");
  lake.write(std::format(".hoodie/{}.replacecommit", kTime), input);
  std::ignore = has_whole_history(lake);
  return is_readable(lake);
}

std::vector<std::string> instant_file_seeds() {
  std::vector<std::string> seeds;
  for (const int version : {6, 9}) {
    writer::MemoryLake lake;
    writer::TableWriter table(
        lake, {.version = version, .partition_fields = {"city"}, .schema = rich_schema()});
    const auto keep = [&](const std::string& time) {
      seeds.push_back(read_whole(lake, table.instant_file(time)));
      return time;
    };
    keep(table.commit({"city=lima", "city=oslo"}));
    keep(table.overwrite_table({"city=oslo"}));
    const std::string saved = table.commit();
    keep(table.clean());
    table.savepoint(saved);
    keep(table.rollback(table.commit({"city=rome"})));
    table.commit({"city=bern"});
    keep(table.restore(saved));
  }
  return seeds;
}

constexpr std::string_view kArchiveFile = ".hoodie/archived/.commits_.archive.1_1-0-1";

bool run_archive_log(std::string_view input) {
  writer::MemoryLake lake;
  lake.write(std::string(kProperties), "hoodie.table.name=t");
  lake.write(std::string(kArchiveFile), input);
  return has_whole_history(lake);
}

/// Of one block, and of several.
std::vector<std::string> archive_log_seeds() {
  std::vector<std::string> seeds;
  for (const int rounds : {0, 2}) {
    writer::MemoryLake lake;
    writer::TableWriter table(lake, {.version = 6, .partition_fields = {"city"}});
    table.commit({"city=lima", "city=oslo"});
    for (int round = 0; round < rounds; ++round) {
      table.overwrite({"city=oslo"});
      table.rollback(table.commit({"city=rome"}));
      table.commit({"city=lima"});
      table.clean();
    }
    table.commit();
    table.archive();
    seeds.push_back(read_whole(lake, kArchiveFile));
  }
  return seeds;
}

/// The input is hoodie.properties, a NUL, and a path a line. Each path is an empty file and a
/// marker.
bool run_table_folder(std::string_view input) {
  const std::string_view properties = input.substr(0, input.find('\0'));
  const std::string_view paths = input.substr(std::min(input.size(), properties.size() + 1));
  writer::MemoryLake lake;
  for (const std::string& path : text::split_list(paths, '\n')) {
    const std::vector<std::string> names = text::split_list(path, '/');
    if (!names.empty()) {
      lake.write(text::join(names, "/"), "");
    }
  }
  lake.write(std::string(kProperties), properties);
  lake.write(std::format(".hoodie/.temp/{}/MARKERS0", kTime), paths);
  return is_readable(lake);
}

std::vector<std::string> table_folder_seeds() {
  std::vector<std::string> seeds;
  for (const bool is_new : {false, true}) {
    writer::MemoryLake lake;
    const writer::TableWriter table(
        lake, {.version = is_new ? 9 : 6,
               .partition_fields = {"id:SIMPLE", "at:TIMESTAMP"},
               .hive_style = is_new,
               .schema = rich_schema(),
               .properties = {{"hoodie.keygen.timebased.output.dateformat", "yyyy/MM"},
                              {"hoodie.datasource.write.partitionpath.urlencode", "true"}}});
    seeds.push_back(read_whole(lake, kProperties) + '\0' +
                    std::format("{0}{1}{2}.commit\n{0}1.inflight\n{0}2.clean.requested\n"
                                "{3}/f_0-0-0_{1}.parquet\n{3}/.f_{1}.log.1_0-0-0\n"
                                "{3}/g_0-0-0_{1}.parquet.marker.MERGE",
                                is_new ? ".hoodie/timeline/" : ".hoodie/", kTime,
                                is_new ? "_20240101000001000" : "",
                                is_new ? "id=a%2Fb/at=2024/01" : "a/2024/01"));
  }
  return seeds;
}

}  // namespace

const Target kInstantFile{"instant_file", run_instant_file, instant_file_seeds};
const Target kArchiveLog{"archive_log", run_archive_log, archive_log_seeds};
const Target kTableFolder{"table_folder", run_table_folder, table_folder_seeds};

}  // namespace metasync::fuzz
