#include "manifest_source.h"

#include <algorithm>
#include <format>
#include <utility>

#include <nlohmann/json.hpp>

#include "metasync/errors.h"
#include "metasync/lake/limits.h"

namespace example {
namespace {

namespace catalog = metasync::catalog;
namespace lake = metasync::lake;
namespace source = metasync::source;

struct Manifest {
  std::string name;
  std::vector<source::Commit> commits;
  lake::Schema schema;
  std::string key;
  std::vector<std::string> values;
};

Manifest read_manifest(const lake::Storage& storage, const std::string& path) try {
  const auto json = nlohmann::json::parse(
      storage.read("manifest.json", {.length = lake::kMaxSchemaBytes}).value_or(""));
  // Commits compare as text, so the number is padded.
  return {.name = json.at("name"),
          .commits = {{.id = std::format("{:020}", json.at("version").get<std::uint64_t>())}},
          .schema = lake::parse_avro_schema(json.at("schema").dump(), path),
          .key = json.at("key"),
          .values = json.at("values")};
} catch (const nlohmann::json::exception& error) {
  throw metasync::LakeError(
      std::format("{:?} is missing or damaged: {}. Restore it.", path, error.what()));
}

class OneKey final : public source::Partitioning {
 public:
  explicit OneKey(std::string key) : key_(std::move(key)) {}

  std::vector<source::PartitionKey> keys() const override { return {{.name = key_}}; }

  std::expected<catalog::PartitionValues, std::string> values_at(
      std::string_view path) const override {
    return catalog::PartitionValues{std::string(path.substr(path.find('=') + 1))};
  }

 private:
  std::string key_;
};

class ManifestSnapshot final : public source::Snapshot {
 public:
  explicit ManifestSnapshot(Manifest manifest) : manifest_(std::move(manifest)) {}

  const std::vector<source::Commit>& commits() const override { return manifest_.commits; }
  const lake::Schema& schema() override { return manifest_.schema; }

  std::unique_ptr<source::Partitioning> partitioning(const source::MappingSettings&,
                                                     const std::optional<catalog::Table>&,
                                                     bool) override {
    return std::make_unique<OneKey>(manifest_.key);
  }

  source::Paths live_partitions() override {
    source::Paths paths;
    for (const std::string& value : manifest_.values) {
      paths.push_back(manifest_.key + "=" + value);
    }
    std::ranges::sort(paths);
    return paths;
  }

 private:
  Manifest manifest_;
};

class ManifestSource final : public source::Source {
 public:
  ManifestSource(const metasync::Location& location, std::shared_ptr<const lake::Storage> storage)
      : storage_(std::move(storage)),
        path_(metasync::join_path(location.text(), "manifest.json")),
        name_(read_manifest(*storage_, path_).name) {}

  std::string_view format() const override { return "Parquet"; }
  catalog::TableName name() const override { return {.table = name_}; }

  std::vector<source::View> views(const catalog::TableName& base, const source::ViewSettings&,
                                  const source::MappingSettings&) const override {
    const std::string hive = "org.apache.hadoop.hive.ql.io.parquet.";
    return {{.name = base,
             .formats = {.input = hive + "MapredParquetInputFormat",
                         .output = hive + "MapredParquetOutputFormat",
                         .serde = hive + "serde.ParquetHiveSerDe"}}};
  }

  std::unique_ptr<source::Snapshot> snapshot() const override {
    return std::make_unique<ManifestSnapshot>(read_manifest(*storage_, path_));
  }

 private:
  std::shared_ptr<const lake::Storage> storage_;
  std::string path_;
  std::string name_;
};

}  // namespace

std::shared_ptr<const source::Source> open_manifest(
    const metasync::Location& location, const std::shared_ptr<const lake::Storage>& storage,
    const metasync::source::TableFormats& /*formats*/) {
  return std::make_shared<ManifestSource>(location, storage);
}

}  // namespace example
