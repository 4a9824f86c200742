#include "hms/hms_catalog.h"

#include <algorithm>
#include <format>
#include <limits>
#include <ranges>

#include "Metastore.h"
#include "core/metastore.h"
#include "hms/grants.h"
#include "hms/notifications.h"
#include "hms/records.h"
#include "hms/session.h"
#include "hms/type_check.h"
#include "metasync/catalog/checks.h"
#include "metasync/catalog/entry.h"
#include "metasync/catalog/hive_type.h"
#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"
#include "metasync/system.h"
#include "metasync/text.h"

namespace metasync::catalog::hms {
namespace {

using Kind = Rejection::Kind;

/// Each comes whole, with its columns and Spark's copy of them.
constexpr std::size_t kTablesPerCall = 100;

/// Or the server would list the files and overwrite the statistics that it has.
wire::hms::Context keep_statistics() {
  wire::hms::Context context;
  context.properties["DO_NOT_UPDATE_STATS"] = "true";
  return context;
}

std::vector<std::string> names_of(const Table& table, std::span<const Partition> partitions) {
  std::vector<std::string> names;
  for (const Partition& partition : partitions) {
    names.push_back(partition_name(table.partition_keys, partition.values));
  }
  return names;
}

/// The server's metastore.limit.partition.request, if that is why it rejected a read. Else 0.
std::size_t limit_in(const std::optional<Rejection>& rejection) {
  constexpr std::string_view kMark = "exceeds limit (=";
  const std::size_t at = rejection ? rejection->message.rfind(kMark) : std::string::npos;
  if (!rejection || at == std::string::npos) {
    return 0;
  }
  const std::string rest = rejection->message.substr(at + kMark.size());
  return static_cast<std::size_t>(text::to_integer(rest.substr(0, rest.find(')'))).value_or(0));
}

/// Splits a batch that, for a wide table, is too large for one call.
void write_in_pieces(const Table& table, std::span<const Partition> partitions,
                     const std::function<void(std::span<const Partition>)>& write) {
  check_partitions(table, partitions, {});
  const std::size_t size = partitions_per_call(table);
  for (std::size_t done = 0; done < partitions.size(); done += size) {
    try {
      write(partitions.subspan(done, std::min(size, partitions.size() - done)));
    } catch (const CatalogRefusal&) {
      throw;
    } catch (const CatalogError& error) {
      if (done == 0) {
        throw;
      }
      throw OutcomeUnknown(std::format("{} The first {} were written.", error.what(), done));
    }
  }
}

class HmsCatalog final : public MetaSyncOperations {
 public:
  explicit HmsCatalog(const Endpoint& endpoint) : session_(endpoint) {}

  [[nodiscard]] Capabilities capabilities() const override { return {}; }

  Description describe() override {
    Description description = MetaSyncOperations::describe();
    // The version that a metastore states is the same for Hive 2.3 and 3.
    const bool recent = session_.has_catalogs();
    description.server =
        std::format("The metastore at {} (Hive {}){}", session_.uri(), recent ? "3 or later" : "2",
                    session_.authenticator().describe());
    return description;
  }

  std::vector<std::string> list_databases() override {
    const std::string pattern = qualified("*");
    return read_names("list the databases",
                      [&](Client& c, auto& names) { c.get_databases(names, pattern); });
  }

  std::vector<std::string> list_tables(const std::string& database) override {
    if (!database_exists(database)) {
      return {};
    }
    const std::string name = qualified(database);
    return read_names(std::format("list the tables of {:?}", database),
                      [&](Client& c, auto& names) { c.get_all_tables(names, name); });
  }

  std::vector<TableLocation> list_locations(const std::string& database) override {
    const std::vector<std::string> names = list_tables(database);
    std::vector<TableLocation> locations;
    for (const auto batch : names | std::views::chunk(kTablesPerCall)) {
      read_locations(database, batch, locations);
    }
    return locations;
  }

  bool database_exists(const std::string& database) override {
    return find_database(database).has_value();
  }

  Properties get_database_parameters(const std::string& database) override {
    const wire::hms::Database record = find_database(database).value_or(wire::hms::Database());
    return without_empty({record.parameters.begin(), record.parameters.end()});
  }

  void set_database_parameter(const std::string& database, const std::string& key,
                              const std::string& value) override {
    check_database_parameter(database, key, value);
    const auto lock = lock_database(database);
    std::optional<wire::hms::Database> record = find_database(database);
    if (!record) {
      throw_database_gone(database);
    }
    Properties parameters(record->parameters.begin(), record->parameters.end());
    if (!put_parameter(parameters, key, value)) {
      return;
    }
    record->__set_parameters({parameters.begin(), parameters.end()});
    const std::string name = qualified(database);
    write(std::format("alter the database {:?}", database),
          [&](Client& c) { c.alter_database(name, *record); });
  }

  void create_database(const std::string& database) override {
    check_database(database, {});
    const std::string task = std::format("create the database {:?}", database);
    wire::hms::Database record;
    record.__set_name(database);
    record.__set_description("automatically created by hoodie");
    record.__set_owner(session_.user());
    set_catalog(record);
    const auto rejection = session_.write(task, [&](Client& c) { c.create_database(record); });
    // When two create it at once, the loser gets an error from the metastore's database.
    if (rejection && rejection->kind != Kind::exists && !database_exists(database)) {
      fail_write(task, *rejection);
    }
  }

  std::optional<Table> get_table(const TableName& name) override {
    const std::string task = task_on("read", name);
    const auto request = request_on<wire::hms::TableRequest>(name);
    wire::hms::TableReply reply;
    const auto rejection = session_.read(task, [&](Client& c) {
      reply = {};
      c.get_table_req(reply, request);
    });
    return found(task, rejection) ? std::optional(to_table(std::move(reply.table))) : std::nullopt;
  }

  void create_table(const Table& table) override {
    check_table(table, {});
    wire::hms::Table record = to_record(table, {});
    record.__set_owner(session_.owner_for(table.owner));
    set_catalog(record);
    write(task_on("create", table.name), [&](Client& c) { c.create_table(record); });
  }

  void alter_table(const Table& before, const Table& after, const AlterOptions& options) override {
    check_alteration(before, after, {});
    const std::string task = task_on("alter", before.name);
    wire::hms::Context context = keep_statistics();
    if (!options.unless_changed.empty()) {
      add_condition(context, before, after, options);
    }
    const wire::hms::Table record = to_record(after, before);
    const std::string database = qualified(before.name.database);
    Session::Call call = [&](Client& c) {
      c.alter_table_with_environment_context(database, before.name.table, record, context);
    };
    std::optional<Table> emptied;
    if (session_.keeps_settings() && is_read_by_name(before) && fails_check(before, after) &&
        server_check(session_) == TypeCheck::by_position_of_scalars) {
      call = with_check_lifted(std::move(call));
    } else if (is_delta_entry(before) && !after.columns.empty() &&
               after.columns != before.columns &&
               !incompatible_by_position(before.columns, after.columns, server_check(session_))
                    .empty()) {
      // The check passes any columns after none, and Delta's readers don't miss them meanwhile.
      emptied.emplace(before).columns.clear();
      alter_table(before, *emptied, {.unless_changed = options.unless_changed, .just_read = true});
    }
    const auto rejection = session_.write(task, call);
    if (rejection && emptied) {
      alter_table(*emptied, before, {.unless_changed = options.unless_changed});
    }
    if (rejection && rejection->kind == Kind::invalid && after.name != before.name &&
        table_exists(after.name)) {
      fail_write(task, {.kind = Kind::exists, .message = rejection->message});
    }
    throw_if_write_rejected(task, before.name, rejection);
  }

  TypeCheck type_check(const Table& table) override {
    if (is_delta_entry(table)) {
      return TypeCheck::none;  // See alter_table.
    }
    const TypeCheck check = server_check(session_);
    return session_.keeps_settings() ? after_lifting(check, table) : check;
  }

  bool allows_hyphens() override {
    std::string value;
    return session_.is_hive4() && !session_.read("read the metastore's settings", [&](Client& c) {
      c.get_config_value(value, std::string(kSpecialCharactersKey), "true");
    }) && !text::equal_ignoring_case(value, "false");
  }

  std::int64_t last_notification_id() override { return hms::last_notification_id(session_); }

  std::vector<Notification> get_notifications(std::int64_t after, int most) override {
    return hms::get_notifications(session_, after, most);
  }

  std::vector<Grant> get_grants(const Table& table) override {
    return hms::get_grants(session_, table);
  }

  void add_grants(const Table& table, std::span<const Grant> grants) override {
    hms::add_grants(session_, table, grants);
  }

  void drop_table(const TableName& name) override {
    const std::string task = task_on("drop", name);
    const std::string database = qualified(name.database);
    const auto rejection = session_.write(
        task, [&](Client& c) { c.drop_table(database, name.table, /*delete_data=*/false); });
    if (rejection && rejection->kind != Kind::missing) {
      fail_write(task, *rejection);
    }
  }

  std::vector<PartitionValues> list_partitions(const Table& table) override {
    const std::string task = task_on("list the partitions of", table.name);
    const std::string database = qualified(table.name.database);
    std::vector<std::string> names;
    throw_if_read_rejected(task, table.name, session_.list(task, [&](Client& c) {
      c.get_partition_names(names, database, table.name.table, -1);
    }));
    if (names.empty()) {
      // The server says this of a table that has gone, too.
      std::ignore = require_table(table.name);
    }
    std::vector<PartitionValues> values;
    values.reserve(names.size());
    for (std::string& name : names) {
      values.push_back(partition_values(std::exchange(name, {})));
    }
    return values;
  }

  std::vector<Partition> get_partitions(const Table& table,
                                        std::span<const PartitionValues> values) override {
    const auto name_of = [&](const auto& item) {
      return partition_name(table.partition_keys, item);
    };
    std::vector<Partition> partitions;
    for (const auto names :
         values | std::views::transform(name_of) | std::views::chunk(partitions_per_call(table))) {
      for (const auto& record : fetch(table.name, std::ranges::to<std::vector>(names))) {
        partitions.push_back(to_partition(table, record));
      }
    }
    return partitions;
  }

  void add_partitions(const Table& table, std::span<const Partition> partitions) override {
    const std::string task = task_on("add partitions to", table.name);
    wire::hms::Partition model;
    model.__set_database(table.name.database);
    model.__set_table(table.name.table);
    model.__set_storage(to_record(table, table).storage);
    write_in_pieces(table, partitions, [&](std::span<const Partition> piece) {
      auto request = request_on<wire::hms::AddRequest>(table.name);
      set_catalog(model);
      request.partitions.reserve(piece.size());
      for (const Partition& partition : piece) {
        wire::hms::Partition& record = request.partitions.emplace_back(model);
        record.__set_values(stored_values(partition.values));
        record.storage.__set_location(partition_location(table, partition.path));
      }
      wire::hms::Unread reply;
      throw_if_write_rejected(task, table.name, session_.write(task, [&](Client& c) {
        c.add_partitions_req(reply, request);
      }));
    });
  }

  void update_partitions(const Table& table, std::span<const Partition> partitions) override {
    const auto update = [&](wire::hms::Partition& record, std::string_view path) {
      overlay(record.storage, table, partition_location(table, path));
    };
    write_in_pieces(table, partitions, [&](auto piece) { alter_piece(table, piece, update); });
  }

  void touch_partitions(const Table& table, std::span<const Partition> partitions) override {
    const auto touch = [](wire::hms::Partition& record, std::string_view /*path*/) {
      record.__isset.parameters = true;
      record.parameters[std::string(kDdlTimeKey)] = std::to_string(seconds_now());
    };
    write_in_pieces(table, partitions, [&](auto piece) { alter_piece(table, piece, touch); });
  }

  void remove_partitions(const Table& table, std::span<const Partition> partitions) override {
    if (partitions.empty()) {
      return;
    }
    const std::string task = task_on("drop partitions of", table.name);
    auto request = request_on<wire::hms::DropRequest>(table.name);
    request.partitions.names = names_of(table, partitions);
    wire::hms::Unread reply;
    auto rejection =
        session_.write(task, [&](Client& c) { c.drop_partitions_req(reply, request); });
    throw_if_write_rejected(task, table.name, rejection);
  }

 private:
  void write(std::string_view task, const Session::Call& call) {
    if (const auto rejection = session_.write(task, call)) {
      fail_write(task, *rejection);
    }
  }

  std::string qualified(const std::string& database) {
    const std::string& catalog = session_.catalog();
    return catalog.empty() ? database : "@" + catalog + "#" + database;
  }

  template <typename Record>
  void set_catalog(Record& record) {
    if (const std::string& catalog = session_.catalog(); !catalog.empty()) {
      record.__set_catalog(catalog);
    }
  }

  template <typename Request>
  Request request_on(const TableName& name) {
    Request request;
    request.database = name.database;
    request.table = name.table;
    set_catalog(request);
    return request;
  }

  template <typename Call>
  std::vector<std::string> read_names(std::string_view task, Call call) {
    std::vector<std::string> names;
    if (const auto rejection = session_.list(task, [&](Client& c) { call(c, names); })) {
      fail_read(task, *rejection);
    }
    return names;
  }

  std::optional<wire::hms::Database> find_database(const std::string& database) {
    const std::string task = std::format("read the database {:?}", database);
    const std::string name = qualified(database);
    wire::hms::Database record;
    const auto rejection = session_.read(task, [&](Client& c) { c.get_database(record, name); });
    return found(task, rejection) ? std::optional(std::move(record)) : std::nullopt;
  }

  /// One table that the server can't show fails its whole call, so such a call is made in halves.
  void read_locations(const std::string& database, std::span<const std::string> names,
                      std::vector<TableLocation>& locations) {
    wire::hms::TablesRequest request;
    request.database = database;
    request.tables.assign_range(names);
    set_catalog(request);
    wire::hms::TablesReply reply;
    const auto rejection =
        session_.read(std::format("read the tables of {:?}", database), [&](Client& c) {
          reply = {};
          c.get_table_objects_by_name_req(reply, request);
        });
    if (rejection && rejection->kind != Kind::missing && names.size() > 1) {
      read_locations(database, names.first(names.size() / 2), locations);
      read_locations(database, names.subspan(names.size() / 2), locations);
    }
    for (wire::hms::TableLocation& table : reply.tables) {
      const std::string& path = table.storage.serde.parameters[std::string(kPathKey)];
      if (std::string folder = folder_of(table.storage.location, path); !folder.empty()) {
        locations.push_back({{database, table.name}, std::move(folder)});
      }
    }
  }

  // Each version and call has its own way to say that the table has gone, so these two look.

  void throw_if_read_rejected(std::string_view task, const TableName& name,
                              const std::optional<Rejection>& rejection) {
    if (rejection) {
      std::ignore = require_table(name);
      fail_read(task, *rejection);
    }
  }

  void throw_if_write_rejected(std::string_view task, const TableName& name,
                               const std::optional<Rejection>& rejection) {
    if (!rejection) {
      return;
    }
    bool gone = false;
    try {
      gone = !table_exists(name);
    } catch (const CatalogError&) {
      fail_write(task, *rejection);
    }
    if (gone) {
      throw CatalogConflict(std::format("Can't {}: it has gone.", task));
    }
    fail_write(task, *rejection);
  }

  /// Hive 2.3.10 and 4 check the condition as they write, if the parameter has an old and a new
  /// value. No call tells a server that does from one that doesn't, so it is also checked here.
  void add_condition(wire::hms::Context& context, const Table& before, const Table& after,
                     const AlterOptions& options) {
    const std::string& key = options.unless_changed;
    if (!options.just_read) {
      check_unchanged(before, require_table(before.name), key);
    }
    if (before.parameters.contains(key) && after.parameters.contains(key)) {
      context.properties["expected_parameter_key"] = key;
      context.properties["expected_parameter_value"] = before.parameters.at(key);
    }
  }

  std::vector<wire::hms::Partition> fetch(const TableName& name,
                                          const std::vector<std::string>& names) {
    const std::string task = task_on("read partitions of", name);
    const std::string database = qualified(name.database);
    std::vector<wire::hms::Partition> records;
    for (std::span<const std::string> rest = names; !rest.empty();) {
      const auto batch = rest.first(std::min(rest.size(), most_per_read_));
      std::vector<wire::hms::Partition> found;
      const auto rejection = session_.read(task, [&](Client& c) {
        c.get_partitions_by_names(found, database, name.table, {batch.begin(), batch.end()});
      });
      if (const std::size_t limit = limit_in(rejection); limit > 0 && limit < batch.size()) {
        most_per_read_ = limit;
        continue;
      }
      throw_if_read_rejected(task, name, rejection);
      std::ranges::move(found, std::back_inserter(records));
      rest = rest.subspan(batch.size());
    }
    return records;
  }

  /// An alteration replaces each record, so they are read first.
  void alter_piece(const Table& table, std::span<const Partition> partitions,
                   const std::function<void(wire::hms::Partition&, std::string_view path)>& edit) {
    const std::vector<std::string> names = names_of(table, partitions);
    std::map<std::string, std::string_view> paths;
    for (std::size_t i = 0; i < names.size(); ++i) {
      paths[names[i]] = partitions[i].path;
    }
    std::vector<wire::hms::Partition> records = fetch(table.name, names);
    // A metastore on MySQL may ignore letter case, and so give one that was not asked for.
    std::erase_if(records, [&](const wire::hms::Partition& record) {
      return !paths.contains(partition_name(table.partition_keys, record.values));
    });
    if (records.empty()) {
      return;
    }
    for (wire::hms::Partition& record : records) {
      edit(record, paths.at(partition_name(table.partition_keys, record.values)));
    }
    const std::string task = task_on("update partitions of", table.name);
    const std::string database = qualified(table.name.database);
    const auto rejection = session_.write(task, [&](Client& c) {
      c.alter_partitions_with_environment_context(database, table.name.table, records,
                                                  keep_statistics());
    });
    if (rejection && rejection->kind == Kind::invalid &&
        fetch(table.name, names).size() < records.size()) {
      throw CatalogConflict(std::format("Can't {}: someone has just dropped one.", task));
    }
    throw_if_write_rejected(task, table.name, rejection);
  }

  Session session_;
  std::size_t most_per_read_ = std::numeric_limits<std::size_t>::max();  // Of partitions.
};

}  // namespace

std::unique_ptr<MetaSyncOperations> make_catalog(const Endpoint& endpoint) {
  return std::make_unique<HmsCatalog>(endpoint);
}

}  // namespace metasync::catalog::hms
