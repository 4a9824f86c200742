// The module "glue": the AWS Glue Data Catalog.

#include "metasync/module.h"

#include "core/metastore.h"
#include "glue/api.h"
#include "glue/client.h"
#include "glue/indexes.h"
#include "glue/partitions.h"
#include "glue/records.h"
#include "glue/rules.h"
#include "metasync/catalog/entry.h"

namespace metasync::catalog::glue {
namespace {

using Kind = Rejection::Kind;

Call call_on(const TableName& name, std::string action, std::string_view verb) {
  return {.action = std::move(action),
          .task = std::format("{} the table {:?}", verb, name.text()),
          .request = Json::object({{"DatabaseName", name.database}})};
}

Call database_call(const std::string& database) {
  return {.action = "GetDatabase",
          .task = std::format("read the database {:?}", database),
          .request = Json::object({{"Name", database}})};
}

/// The last write of a sync moves the watermark, and switching indexes on sets the other.
bool is_time_for_indexes(const Table& before, const Table& after) {
  const auto differs = [&](std::string_view key) {
    const auto [first, last] = before.parameters.equal_range(key);
    const auto [first_after, last_after] = after.parameters.equal_range(key);
    return !std::equal(first, last, first_after, last_after);
  };
  return differs(kLastCommitKey) || differs("partition_filtering.enabled");
}

class GlueCatalog final : public MetaSyncOperations {
 public:
  explicit GlueCatalog(const Endpoint& endpoint) : client_(endpoint) {}

  [[nodiscard]] Capabilities capabilities() const override {
    return {.renames = false,
            .limits = kLimits,
            .check_entry = [](const Table*, const Table& after) { check_entry(after); },
            .check_new_partitions = check_batch};
  }

  bool allows_hyphens() override { return true; }

  Description describe() override {
    Description description{.server = client_.describe()};
    const Call call = database_call("default");
    // A role that may use only its own databases has still been recognised.
    if (Answer answer = client_.read(call); is(answer, Kind::denied)) {
      description.cautions.push_back(
          std::format("The database \"default\" may not be read: {}.", answer.error().words));
    } else if (!is(answer, Kind::missing)) {
      client_.settle(call, std::move(answer));
    }
    return description;
  }

  std::vector<std::string> list_databases() override {
    return names({"GetDatabases", "list the databases"}, "DatabaseList");
  }

  std::vector<std::string> list_tables(const std::string& database) override {
    if (!database_exists(database)) {
      return {};
    }
    Call call{"GetTables", std::format("list the tables of {:?}", database)};
    call.request["DatabaseName"] = database;
    call.request["AttributesToGet"] = Json::array({"NAME"});
    return names(std::move(call), "TableList");
  }

  std::vector<TableLocation> list_locations(const std::string& database) override {
    std::vector<TableLocation> locations;
    if (!is_name(database)) {
      return locations;
    }
    Call call{"GetTables", std::format("read the tables of {:?}", database)};
    call.request = {{"DatabaseName", database}, {"MaxResults", kNamePage}};
    Answer answer = client_.read_pages(call, "TableList", [&](const Json& record) {
      const Json& storage = object_at(record, "StorageDescriptor");
      const Json& serde_parameters = object_at(object_at(storage, "SerdeInfo"), "Parameters");
      if (std::string location =
              folder_of(text_at(storage, "Location"), text_at(serde_parameters, "path"));
          !location.empty()) {
        locations.push_back({{database, text_at(record, "Name")}, std::move(location)});
      }
    });
    if (!is(answer, Kind::missing)) {
      client_.settle(call, std::move(answer));
    }
    return locations;
  }

  Properties get_database_parameters(const std::string& database) override {
    return without_empty(to_properties(find_database(database).value_or(Json::object())));
  }

  void set_database_parameter(const std::string& database, const std::string& key,
                              const std::string& value) override {
    check_database_parameter(database, key, value);
    const auto lock = lock_database(database);
    const std::optional<Json> record = find_database(database);
    if (!record) {
      throw_database_gone(database);
    }
    if (Properties parameters = to_properties(*record); put_parameter(parameters, key, value)) {
      Call call{"UpdateDatabase", std::format("alter the database {:?}", database)};
      call.request = {{"Name", database}, {"DatabaseInput", database_input(*record, parameters)}};
      client_.settle(call, client_.write(call));
    }
  }

  bool database_exists(const std::string& database) override {
    return find_database(database).has_value();
  }

  void create_database(const std::string& database) override {
    check_new_database(database);
    Call call{"CreateDatabase", std::format("create the database {:?}", database)};
    call.request["DatabaseInput"] = {{"Name", database},
                                     {"Description", "automatically created by hoodie"}};
    if (const Properties& tags = client_.settings().resource_tags; !tags.empty()) {
      call.request["Tags"] = tags;
    }
    if (Answer answer = client_.write(call); !is(answer, Kind::exists)) {
      client_.settle(call, std::move(answer));
    }
  }

  std::optional<Table> get_table(const TableName& name) override {
    Call call = call_on(name, "GetTable", "read");
    call.request["Name"] = name.table;
    auto record =
        is_name(name.database) && is_name(name.table) ? find(call, "Table") : std::nullopt;
    return record ? std::optional(to_table(name, *std::move(record))) : std::nullopt;
  }

  void create_table(const Table& table) override {
    check_new_table(table);
    Call call = call_on(table.name, "CreateTable", "create");
    call.request["TableInput"] = table_input(table, {});
    // As in Hudi. Later, only the setting changes it.
    call.request["TableInput"]["Parameters"].emplace("hudi.metadata-listing-enabled", "FALSE");
    if (Json indexes = wanted_indexes(client_.settings(), table); !indexes.empty()) {
      call.request["PartitionIndexes"] = std::move(indexes);
    }
    Answer answer = client_.write(call);
    if (is(answer, Kind::missing)) {
      throw CatalogRefusal(std::format("Can't {}: Glue has no database {:?}. Create it.", call.task,
                                       table.name.database));
    }
    client_.settle(call, std::move(answer));
  }

  // The update replaces the whole record, so it is always conditional on the version that was read.
  void alter_table(const Table& before, const Table& after,
                   const AlterOptions& /*options*/) override {
    check_change(before, after);
    Call call = call_on(before.name, "UpdateTable", "alter");
    call.request["TableInput"] = table_input(after, before);
    call.request["SkipArchive"] = client_.settings().skip_table_archive;
    if (const std::string version = version_of(before); !version.empty()) {
      call.request["VersionId"] = version;
    }
    client_.settle(call, client_.write(call));
    if (is_time_for_indexes(before, after)) {
      tend_indexes(client_, after);
    }
  }

  void drop_table(const TableName& name) override {
    if (!is_name(name.database) || !is_name(name.table)) {
      return;
    }
    Call call = call_on(name, "DeleteTable", "drop");
    call.request["Name"] = name.table;
    if (Answer answer = client_.write(call); !is(answer, Kind::missing)) {
      client_.settle(call, std::move(answer));
    }
  }

  std::vector<PartitionValues> list_partitions(const Table& table) override {
    return partitions::list(client_, table);
  }

  std::vector<Partition> get_partitions(const Table& table,
                                        std::span<const PartitionValues> values) override {
    return partitions::get(client_, table, values);
  }

  void add_partitions(const Table& table, std::span<const Partition> batch) override {
    partitions::add(client_, table, batch);
  }

  void update_partitions(const Table& table, std::span<const Partition> batch) override {
    partitions::update(client_, table, batch);
  }

  void touch_partitions(const Table& table, std::span<const Partition> batch) override {
    partitions::touch(client_, table, batch);
  }

  void remove_partitions(const Table& table, std::span<const Partition> batch) override {
    partitions::remove(client_, table, batch);
  }

 private:
  /// The record that is named `kind`. Only Glue's own word for it means that there is none.
  std::optional<Json> find(const Call& call, const char* kind) {
    Answer answer = client_.read(call);
    if (is(answer, Kind::missing)) {
      return std::nullopt;
    }
    Json reply = client_.settle(call, std::move(answer));
    if (object_at(reply, kind).empty()) {
      throw CatalogError(
          std::format("Can't {}: the reply is not Glue's. Check --glue-endpoint.", call.task));
    }
    return std::make_optional<Json>(std::move(reply[kind]));
  }

  std::optional<Json> find_database(const std::string& database) {
    return is_name(database) ? find(database_call(database), "Database") : std::nullopt;
  }

  std::vector<std::string> names(Call call, const char* list) {
    std::vector<std::string> found;
    call.request["MaxResults"] = kNamePage;
    client_.settle(call, client_.read_pages(call, list, [&](const Json& record) {
      found.push_back(text_at(record, "Name"));
    }));
    return found;
  }

  Client client_;
};

}  // namespace
}  // namespace metasync::catalog::glue

/// The caller owns the catalog, and must destroy it before the program ends. Throws ConfigError.
METASYNC_MODULE_ENTRY metasync::catalog::MetaSyncOperations* metasync_glue_catalog(
    const metasync::catalog::Endpoint& endpoint) {
  return new metasync::catalog::glue::GlueCatalog(endpoint);
}
