#include "source/hudi/source.h"

#include <algorithm>
#include <format>

#include "metasync/catalog/entry.h"
#include "metasync/catalog/publisher.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::source::hudi {
namespace {

constexpr const char* kReadOptimizedKey = "hoodie.query.as.ro.table";

std::string input_format(std::string_view format, bool real_time, bool pre_apache) {
  const bool old_names = pre_apache && format == "Parquet";
  return std::format(
      "{}.hadoop.{}Hoodie{}{}InputFormat", old_names ? "com.uber.hoodie" : "org.apache.hudi",
      real_time ? "realtime." : "", old_names ? "" : format, real_time ? "Realtime" : "");
}

catalog::Formats formats_of(const MappingSettings& settings, const lake::TableConfig& config,
                            bool real_time) {
  const std::string& format =
      settings.base_file_format.empty() ? config.base_file_format : settings.base_file_format;
  const std::string hive = "org.apache.hadoop.hive.ql.io.";
  if (text::equal_ignoring_case(format, "ORC")) {
    return {.input = hive + "orc.OrcInputFormat",
            .output = hive + "orc.OrcOutputFormat",
            .serde = hive + "orc.OrcSerde"};
  }
  for (const std::string_view known : {"Parquet", "HFile", "Lance"}) {
    if (text::equal_ignoring_case(format, known)) {
      return {.input = input_format(known, real_time, settings.pre_apache_input_format),
              .output = hive + "parquet.MapredParquetOutputFormat",
              .serde = hive + "parquet.serde.ParquetHiveSerDe"};
    }
  }
  throw ConfigError(std::format(
      "The base file format {:?} is unknown. Give --base-file-format as PARQUET, ORC, HFILE or "
      "LANCE.",
      format));
}

std::string_view spell(bool flag) { return flag ? "true" : "false"; }

/// The folders in `count` of `level`'s, evenly spread. None if those are partitions.
Paths folders_below(const lake::Storage& storage, const Paths& level, std::size_t count) {
  Paths below;
  for (std::size_t at = 0; at < count; ++at) {
    const std::string& folder = level[at * level.size() / count];
    for (const lake::FileStatus& entry :
         storage.list(folder, lake::Listing::names).value_or(std::vector<lake::FileStatus>())) {
      if (entry.name.starts_with(".hoodie_partition_metadata") && below.empty()) {
        return {};
      }
      if (entry.is_folder && entry.name != ".hoodie") {
        below.push_back(join_path(folder, entry.name));
      }
    }
  }
  return below;
}

class HudiSource final : public Source {
 public:
  explicit HudiSource(lake::Table table) : table_(std::move(table)) {}

  std::string_view format() const override { return "Hudi"; }

  catalog::TableName name() const override { return {config().database, config().name}; }

  std::vector<View> views(const catalog::TableName& base, const ViewSettings& settings,
                          const MappingSettings& mapping) const override {
    const bool has_views = is_merge_on_read() && !settings.has_one_entry;
    const auto view = [&](const char* suffix, bool real_time) {
      return make_view({base.database, base.table + suffix}, mapping, has_views, real_time);
    };
    if (!has_views || settings.strategy != Strategy::all) {
      return {view("", has_views && settings.strategy == Strategy::real_time)};
    }
    std::vector<View> all{view(settings.skip_ro_suffix ? "" : "_ro", false), view("_rt", true)};
    if (!settings.skip_ro_suffix && settings.snapshot_with_table_name.value_or(true)) {
      all.push_back(view("", true));
    } else if (settings.snapshot_with_table_name.value_or(false)) {
      all.front().warnings.push_back(
          std::format("--skip-ro-suffix wins over hoodie.meta.sync.sync_snapshot_with_table_name: "
                      "this is the read-optimised view, and {:?} is the real-time one.",
                      all.back().name.table));
    }
    return all;
  }

  std::unique_ptr<Snapshot> snapshot() const override { return make_snapshot(table_); }

  View view_of(const catalog::Table& entry, const MappingSettings& mapping) const override {
    const auto stated = entry.serde_parameters.find(kReadOptimizedKey);
    const bool real_time = stated == entry.serde_parameters.end()
                               ? entry.formats.input.contains("Realtime")
                               : !text::to_boolean(stated->second).value_or(false);
    return make_view(entry.name, mapping, is_merge_on_read(), is_merge_on_read() && real_time);
  }

  bool recognizes(const catalog::Table& entry) const override { return is_hudi_entry(entry); }

  std::string objection_to(const catalog::Table& entry) const override {
    return catalog::is_delta_entry(entry)
               ? "The name belongs to a table that is not Hudi's but Delta's. If that is this "
                 "folder's, pass --formats delta,hudi. If not, choose another name with --table or "
                 "--database."
               : "";
  }

  std::string commit_id(const std::string& given) const override {
    if (given.size() != 14 && given.size() != 17) {
      throw ConfigError(
          std::format("The commit {:?} is no instant time. Give its 17 digits, as `metasync "
                      "inspect` lists them.",
                      given));
    }
    return given;
  }

  void add_setup(Digest& digest) const override {
    digest.add(config().name).add(to_string(config().type)).add(std::to_string(config().version));
    digest.add(config().base_file_format).add(config().create_schema);
    digest.add(config().hive_style.transform(spell).value_or("unset"));
    digest.add(spell(config().url_encoded)).add(config().time_format).add(config().extractor_class);
    for (const lake::PartitionField& field : config().partition_fields) {
      digest.add(field.name).add(spell(field.from_time));
    }
  }

  bool is_current() const override { return table_.has_same_config(); }

  // Spark's RENAME changes only the config, and its TRUNCATE may leave the timeline as empty as it
  // was. Sizes count, since an instant's file may be seen while it is written.
  Poll poll() const override {
    const lake::Timeline timeline = table_.read_timeline();
    Digest digest;
    digest.add(std::to_string(table_.config_digest()));
    for (const lake::Instant& instant : timeline.instants()) {
      if (instant.is_completed()) {
        digest.add(instant.file.name).add(std::to_string(instant.file.size));
      }
    }
    Poll poll{.digest = digest.value(), .last_commit = timeline.last_commit()};
    if (poll.last_commit) {
      poll.last_completed = table_.time_of(timeline.commits().back());
    }
    return poll;
  }

  std::optional<std::uint64_t> change_stamp() const override { return table_.change_stamp(); }

  std::string commit_folder() const override { return config().timeline_folder; }

  // Of each level a few folders are listed, and the rest are taken to be alike.
  std::size_t estimate_partitions(std::size_t enough) const override {
    constexpr std::size_t kSampled = 8;
    constexpr int kDeepest = 16;
    Paths level(1);
    std::size_t estimate = 1;
    for (int depth = 0; depth < kDeepest && !level.empty() && estimate <= enough; ++depth) {
      const std::size_t listed = std::min(kSampled, level.size());
      level = folders_below(table_.storage(), level, listed);
      estimate = std::max(estimate, estimate * level.size() / listed);
    }
    return estimate;
  }

 private:
  const lake::TableConfig& config() const { return table_.config(); }
  bool is_merge_on_read() const { return config().type == lake::TableType::merge_on_read; }

  View make_view(catalog::TableName name, const MappingSettings& mapping, bool has_views,
                 bool real_time) const {
    return {.name = std::move(name),
            .formats = formats_of(mapping, config(), real_time),
            .spark_options = {{kReadOptimizedKey, std::string(spell(has_views && !real_time))}}};
  }

  lake::Table table_;
};

}  // namespace

std::shared_ptr<const Source> make_source(lake::Table table) {
  return std::make_shared<HudiSource>(std::move(table));
}

bool is_hudi_entry(const catalog::Table& entry) {
  // Hudi's tool sends DataHub the schema first, and may have got no further.
  return entry.parameter(catalog::kAvroSchemaKey).contains(lake::meta_fields().front().name) ||
         entry.formats.input.contains("Hoodie") ||
         text::lower(entry.parameter(catalog::kSparkProviderKey)).ends_with("hudi");
}

}  // namespace metasync::source::hudi
