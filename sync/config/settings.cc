// The settings of one table's sync. They are applied in this order.

#include "metasync/config/settings.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <vector>

#include <boost/algorithm/string/replace.hpp>

#include "job_builder.h"

namespace metasync::config {
namespace {

constexpr std::int64_t kJavaInt = std::numeric_limits<std::int32_t>::max();

void apply_formats(JobBuilder& draft, const Value& value) {
  source::TableFormats& formats = draft.table.formats;
  formats.clear();
  for (const std::string& name : value.list()) {
    const auto format = static_cast<source::TableFormat>(
        Value{.text = name, .origin = value.origin}.choice({"hudi", "delta"}));
    if (!std::ranges::contains(formats, format)) {
      formats.push_back(format);
    }
  }
  if (formats.empty()) {
    value.reject("hudi, delta or both");
  }
}

constexpr auto kSettings = std::to_array<Setting>({
    {.group = Group::table,
     .name = "base_path",
     .key = "hoodie.datasource.meta.sync.base.path",
     .aliases = {"hoodie.base.path", "path"},
     .kind = Kind::text,
     .placeholder = "PATH",
     .help = "The table's folder.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.base_path = v.trimmed(); }},
    {.name = "formats",
     .kind = Kind::list,
     .placeholder = "FORMATS",
     .fallback = "hudi,delta",
     .help = "The table formats to sync. A folder that has the logs of both has the first.",
     .apply = apply_formats},
    {.name = "database",
     .key = "hoodie.datasource.hive_sync.database",
     .aliases = {"hoodie.database.name"},
     .kind = Kind::text,
     .placeholder = "NAME",
     .fallback = "that of the entries that point at the table, else the table's own, else default",
     .help = "The database in the catalog.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.database = v.trimmed(); }},
    {.name = "table",
     .key = "hoodie.datasource.hive_sync.table",
     .aliases = {"hoodie.table.name", "hoodie.datasource.write.table.name"},
     .kind = Kind::text,
     .placeholder = "NAME",
     .fallback = "that of the entries that point at the table, else the table's own",
     .help = "The table's name in the catalog. Among many tables, the flag selects by name.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.table = v.trimmed(); }},
    {.name = "enabled",
     .flag = "",
     .key = "hoodie.datasource.meta.sync.enable",
     .aliases = {"hoodie.datasource.hive_sync.enable"},
     .fallback = "true",
     .help = "False skips the table. It counts only in YAML: anywhere else it is the writer's own "
             "switch.",
     .apply = [](JobBuilder& d, const Value& v) { d.enabled = v.boolean(); }},
    {.name = "sync_strategy",
     .key = "hoodie.datasource.hive_sync.table.strategy",
     .kind = Kind::text,
     .placeholder = "VIEWS",
     .fallback = "ALL",
     .help = "Which views of a merge-on-read table get an entry: ALL, RO (read-optimised) or RT "
             "(real-time).",
     .apply =
         [](JobBuilder& d, const Value& v) {
           d.table.strategy = static_cast<engine::Strategy>(v.choice({"ALL", "RO", "RT"}));
         }},
    {.name = "skip_ro_suffix",
     .key = "hoodie.datasource.hive_sync.skip_ro_suffix",
     .help = "Give the read-optimised view the plain name, without _ro.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.skip_ro_suffix = v.boolean(); }},
    {.name = "snapshot_with_table_name",
     .key = "hoodie.meta.sync.sync_snapshot_with_table_name",
     .fallback = "true",
     .help = "Also register the real-time view under the plain name.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.snapshot_with_table_name = v.boolean(); }},
    {.group = Group::partitions,
     .name = "partitioned_by",
     .key = "hoodie.datasource.hive_sync.partition_fields",
     .aliases = {"hoodie.table.partition.fields", "hoodie.datasource.write.partitionpath.field"},
     .kind = Kind::list,
     .placeholder = "FIELDS",
     .fallback = "the table's own",
     .help = "The partition fields, in order.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.mapping.partitions.fields = v.list(); }},
    {.name = "partition_value_extractor",
     .key = "hoodie.datasource.hive_sync.partition_extractor_class",
     .kind = Kind::text,
     .placeholder = "CLASS",
     .fallback = "what fits the table",
     .help = "Which of Hudi's extractors turns a partition's path into its values.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.mapping.partitions.extractor_class = v.trimmed(); }},
    {.name = "partition_pattern",
     .kind = Kind::text,
     .placeholder = "REGEX",
     .help = "In place of an extractor: a regular expression for a partition's path, with one "
             "group per key.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.mapping.partitions.pattern = v.text; }},
    {.name = "decode_partition",
     .key = "hoodie.meta.sync.decode_partition",
     .aliases = {"hoodie.datasource.write.partitionpath.urlencode"},
     .fallback = "the table's own",
     .help = "Partition paths are URL-encoded.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.mapping.partitions.decode = v.boolean(); }},
    {.name = "hive_style_partitioning",
     .key = "hoodie.datasource.write.hive_style_partitioning",
     .fallback = "the table's own",
     .help = "Partition folders are named field=value.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.mapping.partitions.hive_style = v.boolean(); }},
    {.name = "sync_no_partition_metadata",
     .key = "hoodie.meta.sync.no_partition_metadata",
     .help = "Register no partitions.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.mapping.partitions.skip = v.boolean(); }},
    {.name = "assume_date_partitioning",
     .key = "hoodie.datasource.hive_sync.assume_date_partitioning",
     .help = "Partitions are found at any depth."},
    {.name = "use_file_listing_from_metadata",
     .key = "hoodie.meta.sync.metadata_file_listing",
     .aliases = {"hoodie.metadata.enable"},
     .fallback = "true",
     .help = "On a store, a full comparison reads the metadata table to list fewer folders.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.use_index = v.boolean(); }},
    {.name = "filter_pushdown_enabled",
     .flag = "",
     .key = "hoodie.datasource.hive_sync.filter_pushdown_enabled",
     .help = "Partitions are always fetched by name."},
    {.name = "filter_pushdown_max_size",
     .flag = "",
     .key = "hoodie.datasource.hive_sync.filter_pushdown_max_size",
     .kind = Kind::number,
     .help = "Partitions are always fetched by name."},
    {.name = "touch_partitions",
     .key = "hoodie.meta.sync.touch.partitions.enabled",
     .help = "Renew transient_lastDdlTime in each partition that a new commit wrote to.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.touch_partitions = v.boolean(); }},
    {.group = Group::entry,
     .name = "base_file_format",
     .key = "hoodie.datasource.hive_sync.base_file_format",
     .aliases = {"hoodie.table.base.file.format"},
     .kind = Kind::text,
     .placeholder = "FORMAT",
     .fallback = "the table's own",
     .help = "PARQUET, ORC, HFILE or LANCE.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.mapping.base_file_format = v.trimmed(); }},
    {.name = "support_timestamp",
     .key = "hoodie.datasource.hive_sync.support_timestamp",
     .fallback = "timestamp in a new entry; an existing column keeps its type, and a new one "
                 "follows the entry's other timestamp columns",
     .help = "Give timestamp columns the type timestamp rather than bigint.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.mapping.support_timestamp = v.boolean(); }},
    {.name = "omit_metafields",
     .key = "hoodie.datasource.hive_sync.omit_metadata_fields",
     .help = "Leave out Hudi's five meta columns.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.mapping.omit_meta_fields = v.boolean(); }},
    {.name = "sync_comment",
     .key = "hoodie.datasource.hive_sync.sync_comment",
     .fallback = "for a new entry, and for the new columns of any other",
     .help = "Copy the schema's comments to the columns.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.mapping.sync_comments = v.boolean(); }},
    {.name = "table_properties",
     .key = "hoodie.datasource.hive_sync.table_properties",
     .kind = Kind::properties,
     .help = "Table parameters to set, one per line.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.mapping.table_properties = v.properties(); }},
    {.name = "serde_properties",
     .key = "hoodie.datasource.hive_sync.serde_properties",
     .kind = Kind::properties,
     .help = "SerDe parameters to set, one per line.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.mapping.serde_properties = v.properties(); }},
    {.name = "spark_datasource",
     .key = "hoodie.datasource.hive_sync.sync_as_datasource",
     .fallback = "true",
     .help = "Add the parameters by which Spark reads the table as a Hudi data source.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.mapping.spark_data_source = v.boolean(); }},
    {.name = "spark_version",
     .key = "hoodie.meta_sync.spark.version",
     .kind = Kind::text,
     .placeholder = "VERSION",
     .help = "The value of spark.sql.create.version.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.mapping.spark_version = v.trimmed(); }},
    {.name = "spark_schema_length_threshold",
     .key = "hoodie.datasource.hive_sync.schema_string_length_thresh",
     .kind = Kind::number,
     .fallback = "4000",
     .help = "The longest part of Spark's copy of the schema, in characters.",
     .apply =
         [](JobBuilder& d, const Value& v) {
           d.table.mapping.spark_schema_part_length = v.number(2, kJavaInt);
         }},
    {.name = "use_pre_apache_input_format",
     .key = "hoodie.datasource.hive_sync.use_pre_apache_input_format",
     .help = "Name the input formats of com.uber.hoodie.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.mapping.pre_apache_input_format = v.boolean(); }},
    {.name = "replicated_timestamp",
     .key = "hoodie.meta_sync.global.replicate.timestamp",
     .kind = Kind::text,
     .placeholder = "INSTANT",
     .help = "Record this completed instant as last_replication_timestamp.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.replicated_timestamp = v.trimmed(); }},
    {.name = "managed_table",
     .key = "hoodie.datasource.hive_sync.create_managed_table",
     .support = Support::refused,
     .help = "Anyone's DROP TABLE would delete a managed table's files, so tables are always "
             "external."},
    {.name = "bucket_sync",
     .key = "hoodie.datasource.hive_sync.bucket_sync",
     .help = "No bucketing is declared, since Hudi's buckets are not laid out as Hive's."},
    {.name = "bucket_spec",
     .key = "hoodie.datasource.hive_sync.bucket_sync_spec",
     .kind = Kind::text,
     .help = "No bucketing is declared, since Hudi's buckets are not laid out as Hive's."},
    {.group = Group::policy,
     .name = "full",
     .help = "Compare every partition, whatever was synced before.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.full |= v.boolean(); }},
    {.name = "sync_incremental",
     .key = "hoodie.meta.sync.incremental",
     .fallback = "true",
     .help = "False is the same as --full.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.full |= !v.boolean(); }},
    {.name = "conditional_sync",
     .key = "hoodie.datasource.meta_sync.condition.sync",
     .help = "Write nothing for a commit that changes no column or partition.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.conditional = v.boolean(); }},
    {.name = "create",
     .fallback = "true",
     .help = "Create the entries that a table lacks. False syncs only those that exist.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.create = v.boolean(); }},
    {.name = "auto_create_database",
     .key = "hoodie.datasource.hive_sync.auto_create_database",
     .fallback = "true",
     .help = "Create the database if it is missing.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.create_database = v.boolean(); }},
    {.name = "allow_move",
     .help = "Repoint an entry, and its partitions, that names another location.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.allow_move = v.boolean(); }},
    {.name = "allow_mass_drop",
     .help = "Drop many partitions though no commit explains their absence.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.allow_mass_drop = v.boolean(); }},
    {.name = "recreate_table_on_error",
     .key = "hoodie.datasource.hive_sync.recreate_table_on_error",
     .help = "Recreate an entry that can't be altered. Its statistics are lost.",
     .apply = [](JobBuilder& d,
                 const Value& v) { d.table.policy.recreate_on_error = v.boolean(); }},
    {.name = "force_recreate",
     .key = "hoodie.meta.sync.force.recreate.table",
     .help = "Recreate the entry in any case. Its statistics are lost.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.policy.force_recreate = v.boolean(); }},
    {.name = "batch_sync_num",
     .key = "hoodie.datasource.hive_sync.batch_num",
     .kind = Kind::number,
     .fallback = "1000, or 25000 through the database",
     .help = "The most partitions in one catalog call.",
     .apply = [](JobBuilder& d, const Value& v) { d.table.batch_size = v.number(1, kJavaInt); }},
    {.name = "lease",
     .kind = Kind::duration,
     .fallback = "twice the call timeout and a minute",
     .help = "How long a run's lease in the catalog lasts unless it is renewed.",
     .apply =
         [](JobBuilder& d, const Value& v) {
           d.lease = std::chrono::ceil<std::chrono::seconds>(v.timeout());
         }},
    {.name = "batching_enabled",
     .flag = "",
     .key = "hoodie.datasource.hive_sync.batching.enabled",
     .help = "Partition calls always go in batches."},
    {.name = "batching_threads",
     .flag = "",
     .key = "hoodie.datasource.hive_sync.batching.threads",
     .kind = Kind::number,
     .help = "HiveQL statements go one after another."},
    {.name = "ignore_exceptions",
     .key = "hoodie.datasource.hive_sync.ignore_exceptions",
     .help = "A failed sync is always reported, with exit code 1."},
});

Setting setting_of(const catalog::BackEnd& back_end, const catalog::Setting& own) {
  return {.group = Group::back_end,
          .name = own.name,
          .flag = own.flag,
          .key = own.key,
          .kind = own.kind,
          .placeholder = own.placeholder,
          .fallback = own.fallback,
          .help = own.help,
          .back_end = &back_end,
          .own = &own};
}

}  // namespace

std::span<const Setting> settings() {
  static const std::vector<Setting> all = [] {
    std::vector<Setting> joined(kSettings.begin(), kSettings.end());
    joined.append_range(connection_settings());
    for (const catalog::BackEnd* back_end : catalog::back_ends()) {
      for (const catalog::Setting& own : back_end->settings) {
        joined.push_back(setting_of(*back_end, own));
      }
    }
    joined.append_range(process_settings());
    joined.append_range(storage_settings());
    static std::deque<std::string> spellings;
    for (Group group = Group::table; Setting& setting : joined) {
      setting.group = group = setting.group == Group::as_above ? group : setting.group;
      if (setting.support == Support::honoured &&
          (setting.own == nullptr ? setting.apply == nullptr : setting.own->apply == nullptr)) {
        setting.support = Support::ignored;
      }
      const std::string name(setting.name);
      if (setting.flag == kByName) {
        setting.flag = spellings.emplace_back(boost::replace_all_copy(name, "_", "-"));
      }
      if (setting.key == kByName) {
        setting.key = spellings.emplace_back("metasync." + name);
      }
    }
    return joined;
  }();
  return all;
}

}  // namespace metasync::config
