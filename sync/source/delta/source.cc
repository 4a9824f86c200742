#include "source/delta/source.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <utility>

#include "metasync/catalog/entry.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::source::delta {
namespace {

/// UniForm keeps Iceberg's commit pointer in the Delta table's own entry. A write of ours that
/// crossed one of its commits would undo that.
bool is_also_icebergs(const catalog::Table& entry) {
  return entry.parameters.contains("metadata_location") ||
         text::equal_ignoring_case(entry.parameter(catalog::kTableTypeKey), "iceberg");
}

class DeltaSource final : public Source {
 public:
  DeltaSource(lake::delta::Table table, std::function<bool()> is_current)
      : table_(std::move(table)), is_current_(std::move(is_current)) {}

  std::string_view format() const override { return "Delta"; }

  // Most writers leave the name out of the log.
  catalog::TableName name() const override {
    const std::string& path = table_.location().path();
    std::string name = path.substr(path.rfind('/') + 1);
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::ispunct(c) != 0 || c == ' '; }, '_');
    return {.table = std::move(name)};
  }

  // As Spark and Trino register one. With Parquet's formats, Hive would read the files that the log
  // has removed, too.
  std::vector<View> views(const catalog::TableName& base, const ViewSettings& /*settings*/,
                          const MappingSettings& /*mapping*/) const override {
    return {{.name = base,
             .formats = {.input = "org.apache.hadoop.mapred.SequenceFileInputFormat",
                         .output = "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat",
                         .serde = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"}}};
  }

  std::unique_ptr<Snapshot> snapshot() const override { return make_snapshot(table_); }

  bool recognizes(const catalog::Table& entry) const override { return is_adoptable(entry); }

  std::string objection_to(const catalog::Table& entry) const override {
    if (is_also_icebergs(entry)) {
      return "The entry is an Iceberg table's commit pointer, which only its writer may change. "
             "Leave the table out with --exclude, or choose another name with --table.";
    }
    return is_adoptable(entry)
               ? ""
               : "The name belongs to a table that is not Delta's. Choose another with --table or "
                 "--database, or drop that table.";
  }

  void adjust(MappingSettings& mapping) const override {
    mapping = {.partitions = {.skip = true},
               .support_timestamp = true,
               // Each metaData action has all the comments, so none is lost by following it.
               .sync_comments = mapping.sync_comments.value_or(true),
               // Spark takes the schema from the log, and refuses to stream if a copy differs.
               .spark_schema_part_length = 0,
               .table_properties = std::move(mapping.table_properties),
               .serde_properties = std::move(mapping.serde_properties)};
  }

  std::string commit_id(const std::string& given) const override {
    const std::optional<std::int64_t> version = text::to_integer(given);
    if (!version) {
      throw ConfigError(std::format(
          "The commit {:?} is no version. Give one that `metasync inspect` lists.", given));
    }
    return lake::delta::to_digits(*version);
  }

  bool is_current() const override { return is_current_(); }

  // A table that is made anew may reach the same version.
  Poll poll() const override {
    const lake::delta::CommitFile last = table_.latest_commits().back();
    const std::string id = lake::delta::to_digits(last.version);
    return {.digest = Digest()
                          .add(id)
                          .add(std::to_string(last.size))
                          .add(std::to_string(last.modified.time_since_epoch().count()))
                          .value(),
            .last_commit = id,
            .last_completed = last.modified};
  }

  std::optional<std::uint64_t> change_stamp() const override {
    return table_.storage().change_stamp(lake::delta::kLogFolder);
  }

  std::string commit_folder() const override { return std::string(lake::delta::kLogFolder); }

 private:
  lake::delta::Table table_;
  std::function<bool()> is_current_;
};

}  // namespace

std::shared_ptr<const Source> make_source(lake::delta::Table table,
                                          std::function<bool()> is_current) {
  return std::make_shared<DeltaSource>(std::move(table), std::move(is_current));
}

bool is_adoptable(const catalog::Table& entry) {
  return catalog::is_delta_entry(entry) && !is_also_icebergs(entry);
}

}  // namespace metasync::source::delta
