#include <format>

#include "metasync/errors.h"
#include "sql/dialect.h"
#include "sql/event_reader.h"
#include "sql/partitions.h"
#include "sql/primitives.h"

namespace metasync::catalog::sql {
namespace {

/// A load in batches of 1,000 takes a fifth longer, and one in larger batches than these is barely
/// faster. Each statement must still end within the timeout.
constexpr std::size_t kBatchSize = 25'000;

/// Puts each primitive in a transaction, unless `transact` already has.
class SqlCatalog final : public MetaSyncOperations {
 public:
  SqlCatalog(const Endpoint& endpoint, std::unique_ptr<Dialect> dialect)
      : session_(endpoint, std::move(dialect)) {}

  [[nodiscard]] Capabilities capabilities() const override {
    return {.transactions = true,
            .cascades = true,
            .batch_size = kBatchSize,
            .limits = session_.schema().limits()};
  }

  std::vector<std::string> list_databases() override {
    return session_.read("list the databases", [&] { return sql::list_databases(session_); });
  }

  std::vector<std::string> list_tables(const std::string& database) override {
    return session_.read(std::format("list the tables of {:?}", database),
                         [&] { return sql::list_tables(session_, database); });
  }

  std::vector<TableLocation> list_locations(const std::string& database) override {
    return session_.read(std::format("read the tables of {:?}", database),
                         [&] { return sql::list_locations(session_, database); });
  }

  Properties get_database_parameters(const std::string& database) override {
    return session_.read(std::format("read the database {:?}", database),
                         [&] { return sql::get_database_parameters(session_, database); });
  }

  void set_database_parameter(const std::string& database, const std::string& key,
                              const std::string& value) override {
    session_.write(std::format("alter the database {:?}", database), {.database = database}, [&] {
      log_.alter_database(database,
                          [&] { sql::set_database_parameter(session_, database, key, value); });
    });
  }

  bool database_exists(const std::string& database) override {
    return session_.read(std::format("read the database {:?}", database),
                         [&] { return find_database(session_, database).has_value(); });
  }

  void create_database(const std::string& database) override {
    try {
      session_.write(std::format("create the database {:?}", database), {.database = database},
                     [&] {
                       if (sql::create_database(session_, database)) {
                         log_.create_database(database);
                       }
                     });
    } catch (const CatalogConflict&) {
      if (!database_exists(database)) {
        throw;
      }
    }
  }

  std::optional<Table> get_table(const TableName& name) override {
    auto entry = session_.read(task_on("read", name), [&] { return find_entry(session_, name); });
    return entry ? std::optional(std::move(entry->table)) : std::nullopt;
  }

  void create_table(const Table& table) override {
    session_.write(task_on("create", table.name), table.name, [&] {
      sql::create_table(session_, table);
      log_.create_table(table.name);
    });
  }

  void alter_table(const Table& before, const Table& after, const AlterOptions& options) override {
    write("alter", before, [&](const Entry& entry) {
      log_.alter_table(entry, after.name,
                       [&] { sql::alter_table(session_, entry, before, after, options); });
    });
  }

  TypeCheck type_check(const Table& table) override { return sql::type_check(session_, table); }

  std::vector<Grant> get_grants(const Table& table) override {
    return read("read the grants on", table,
                [&](const Entry& entry) { return sql::get_grants(session_, entry); });
  }

  void add_grants(const Table& table, std::span<const Grant> grants) override {
    write("grant privileges on", table,
          [&](const Entry& entry) { sql::add_grants(session_, entry, grants); });
  }

  void drop_table(const TableName& name) override {
    session_.write(task_on("drop", name), name, [&] {
      if (const auto entry = lock_entry(session_, name)) {
        log_.drop_table(*entry, [&] { sql::drop_table(session_, *entry); });
      }
    });
  }

  std::vector<PartitionValues> list_partitions(const Table& table) override {
    return read("list the partitions of", table,
                [&](const Entry& entry) { return sql::list_partitions(session_, entry); });
  }

  std::vector<Partition> get_partitions(const Table& table,
                                        std::span<const PartitionValues> values) override {
    return read("read partitions of", table, [&](const Entry& entry) {
      return sql::get_partitions(session_, entry, table, values);
    });
  }

  void add_partitions(const Table& table, std::span<const Partition> partitions) override {
    write("add partitions to", table, [&](const Entry& entry) {
      sql::add_partitions(session_, log_, entry, table, partitions);
    });
  }

  void update_partitions(const Table& table, std::span<const Partition> partitions) override {
    write("update partitions of", table, [&](const Entry& entry) {
      sql::update_partitions(session_, log_, entry, table, partitions);
    });
  }

  void touch_partitions(const Table& table, std::span<const Partition> partitions) override {
    write("touch partitions of", table,
          [&](const Entry& entry) { sql::touch_partitions(session_, log_, entry, partitions); });
  }

  void remove_partitions(const Table& table, std::span<const Partition> partitions) override {
    write("drop partitions of", table,
          [&](const Entry& entry) { sql::remove_partitions(session_, log_, entry, partitions); });
  }

  void transact(const TableName& name, const std::function<void()>& work) override {
    session_.write(task_on("write", name), name, work);
  }

  bool allows_hyphens() override { return session_.schema().allows_hyphens(); }

  std::int64_t last_notification_id() override {
    return session_.read("read the notification log", [&] { return last_event_id(session_); });
  }

  std::vector<Notification> get_notifications(std::int64_t after, int most) override {
    return session_.read("read the notification log",
                         [&] { return read_events(session_, after, most); });
  }

  Description describe() override {
    return session_.read("read the metastore's schema", [&] {
      return Description{
          .server = std::format("{} at {}, with the metastore schema {}", session_.db().product(),
                                session_.db().place(), session_.schema().version()),
          .cautions = cautions()};
    });
  }

 private:
  using EntryWork = std::function<void(const Entry&)>;

  static std::string task_on(std::string_view action, const TableName& name) {
    return std::format("{} the table {:?}", action, name.text());
  }

  static Entry require(std::string_view task, std::optional<Entry> entry) {
    if (!entry) {
      throw CatalogConflict(std::format("Can't {}: it has gone.", task));
    }
    return *std::move(entry);
  }

  template <typename Read>
  std::invoke_result_t<Read, const Entry&> read(std::string_view action, const Table& table,
                                                const Read& work) {
    const std::string task = task_on(action, table.name);
    return session_.read(task,
                         [&] { return work(require(task, find_entry(session_, table.name))); });
  }

  void write(std::string_view action, const Table& table, const EntryWork& work) {
    const std::string task = task_on(action, table.name);
    session_.write(task, table.name,
                   [&] { work(require(task, lock_entry(session_, table.name))); });
  }

  std::vector<std::string> cautions() {
    std::vector<std::string> cautions{
        "Writes go straight to the database, past the metastore's authorization and listeners."};
    if (session_.endpoint().bypass_notification_log && last_event_id(session_) > 0) {
      cautions.emplace_back(
          "The notification log is in use, and its readers will miss these writes. Refresh them "
          "after a sync, or leave out --bypass-notification-log.");
    }
    if (const auto encoding = session_.schema().encoding("PARTITIONS", "PART_NAME");
        !encoding.empty()) {
      cautions.push_back(std::format(
          "The database keeps text as {}. A value with other letters is refused.", encoding));
    }
    if (!session_.schema().is_indexed("SDS", "CD_ID")) {
      cautions.emplace_back(
          R"(Dropping many partitions can be slow without the index that Hive 4 added: CREATE )"
          R"(INDEX CONCURRENTLY ON "SDS" ("CD_ID").)");
    }
    return cautions;
  }

  /// Even `capabilities` connects, since the limits are the schema's.
  mutable Session session_;
  EventLog log_{session_};
};

}  // namespace

std::unique_ptr<MetaSyncOperations> make_catalog(const Endpoint& endpoint,
                                                 std::unique_ptr<Dialect> dialect) {
  return std::make_unique<SqlCatalog>(endpoint, std::move(dialect));
}

}  // namespace metasync::catalog::sql
