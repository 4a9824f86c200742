#include "hiveql/hiveql_catalog.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <set>

#include <spdlog/spdlog.h>

#include "core/metastore.h"
#include "hiveql/ddl_catalog.h"
#include "hiveql/grants.h"
#include "hiveql/partition_spec.h"
#include "hiveql/quoting.h"
#include "hiveql/replies.h"
#include "hiveql/session.h"
#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"
#include "metasync/text.h"
#include "transport/rejection.h"

namespace metasync::catalog::hiveql {
namespace {

using Kind = Rejection::Kind;

// Hive's numbers for its errors.
constexpr int kNoTable = 10001;
constexpr int kNoPartition = 10006;
constexpr int kNoDatabase = 10072;

constexpr Setting kEncodedNames{"hive.decode.partition.name", "false"};
/// These keep a query's plan to a plain fetch, which lists its partitions.
constexpr Setting kAlwaysFetch{"hive.fetch.task.conversion", "more"};
constexpr Setting kFetchAnySize{"hive.fetch.task.conversion.threshold", "-1", "1073741824"};

/// Up to this many, a DESCRIBE each costs less than planning a query.
constexpr std::size_t kFewToPlan = 3;
/// Past this many that may not exist, listing every name costs less than asking for each.
constexpr std::size_t kFewToAsk = 50;

/// What the server says when it rejects a change as it runs. Any other failure then may have come
/// after the commit.
constexpr auto kObjections = std::to_array<std::string_view>(
    {"InvalidOperationException", "InvalidObjectException", "incompatible", "not a valid",
     "Invalid ", "does not exist", "Permission denied"});

Rejection to_rejection(const Failure& failure) {
  Rejection rejection{.message = failure.message, .speaker = "HiveServer2"};
  const auto mentions = [&](std::string_view sign) { return failure.mentions(sign); };
  if (mentions("already exists") || failure.code == kNoTable || failure.code == kNoPartition) {
    rejection.kind = Kind::exists;  // That is, someone else has been there.
  } else if (!failure.is_outage() &&
             (!mentions("Execution Error") || std::ranges::any_of(kObjections, mentions))) {
    rejection.kind = Kind::invalid;
  }
  return rejection;
}

std::string whole(const Rows& rows) { return text::join(rows, "\n"); }

/// A plan repeats the table's parameters and columns for each partition.
std::size_t partitions_per_plan(const Table& table) {
  constexpr std::size_t kPlanBytes = std::size_t{8} << 20U;
  constexpr std::size_t kMost = 200;
  std::size_t bytes = 2000;
  for (const auto& [key, value] : table.parameters) {
    bytes += 2 * (key.size() + value.size());
  }
  for (const Column& column : table.columns) {
    bytes += 4 * (column.name.size() + column.type.size() + column.comment.size());
  }
  return std::clamp<std::size_t>(kPlanBytes / bytes, 1, kMost);
}

class HiveQlCatalog final : public DdlCatalog {
 public:
  explicit HiveQlCatalog(const Endpoint& endpoint) : session_(parse_url(endpoint), endpoint) {}

  Description describe() override {
    Description description = MetaSyncOperations::describe();
    description.server = session_.describe();
    description.cautions.emplace_back(
        "HiveServer2 needs Hudi's hudi-hadoop-mr-bundle on its class path, and access to the "
        "lake.");
    description.cautions.emplace_back(
        "HiveQL has no conditional writes, so avoid two syncs of one table at the same moment.");
    return description;
  }

  bool allows_hyphens() override {
    return session_.version() >= "4" && session_.setting(kSpecialCharactersKey) != "false";
  }

  std::vector<std::string> list_databases() override {
    const std::string task = "list the databases";
    const Reply reply = session_.read(task, {.text = "SHOW DATABASES", .settings = {kJson}});
    return read_databases(whole(rows_of(task, reply)));
  }

  std::vector<std::string> list_tables(const std::string& database) override {
    const std::string task = std::format("list the tables of {:?}", database);
    const Reply reply = session_.read(
        task, {.text = "SHOW TABLES IN " + identifier(database), .settings = {kJson}});
    if (!reply && !database_exists(database)) {
      return {};
    }
    return read_table_names(whole(rows_of(task, reply)));
  }

  bool database_exists(const std::string& database) override {
    const std::string task = std::format("read the database {:?}", database);
    // The name is taken as a pattern, which may match others too.
    const Reply reply = session_.read(
        task, {.text = "SHOW DATABASES LIKE " + literal(database), .settings = {kJson}});
    return std::ranges::contains(read_databases(whole(rows_of(task, reply))), database);
  }

  Properties get_database_parameters(const std::string& database) override {
    const std::string task = std::format("read the database {:?}", database);
    const Reply reply = session_.read(
        task, {.text = "DESCRIBE DATABASE EXTENDED " + identifier(database), .settings = {kJson}});
    if (!reply && !database_exists(database)) {
      return {};
    }
    return without_empty(read_database_parameters(whole(rows_of(task, reply))));
  }

  std::vector<Grant> get_grants(const Table& table) override {
    return read_grants(session_, table);
  }

  // Unless it is asked about a column, DESCRIBE reads every partition to add up their statistics.
  // The column "." is the whole row.
  std::optional<Table> get_table(const TableName& name) override {
    const std::string task = task_on("read", name);
    const Reply reply = session_.read(
        task, {.text = "DESCRIBE EXTENDED " + identifier(name) + " `.`", .settings = {kJson}});
    if (!reply && (reply.error().code == kNoTable ||
                   (reply.error().code == kNoDatabase && !database_exists(name.database)))) {
      return std::nullopt;
    }
    return read_table(whole(rows_of(task, reply)));
  }

  std::vector<PartitionValues> list_partitions(const Table& table) override {
    if (table.partition_keys.empty()) {
      std::ignore = require_table(table.name);
      return {};
    }
    const std::string task = task_on("list the partitions of", table.name);
    const Reply reply = session_.read(task, {.text = "SHOW PARTITIONS " + identifier(table.name),
                                             .settings = {kText, kEncodedNames}});
    return rows_of(task, reply) | std::views::transform(partition_values) |
           std::ranges::to<std::vector>();
  }

  // No statement gives the locations of many partitions, but the plan of a query does. It is
  // trusted only for those that it shows: each of the others is asked for by name.
  std::vector<Partition> get_partitions(const Table& table,
                                        std::span<const PartitionValues> values) override {
    std::set<PartitionValues> wanted;
    for (const PartitionValues& item : values) {
      if (item.size() == table.partition_keys.size() && std::ranges::all_of(item, text::is_utf8)) {
        wanted.insert(stored_values(item));
      }
    }
    const auto can_name_all = [&] {
      return std::ranges::all_of(wanted,
                                 [&](auto& item) { return find_spec(table, item).has_value(); });
    };
    std::vector<Partition> partitions;
    if (wanted.size() > kFewToPlan || !can_name_all()) {
      partitions = take_planned(table, wanted);
    }
    if (wanted.size() > kFewToAsk || !can_name_all()) {
      std::vector<PartitionValues> listed = list_partitions(table);
      std::ranges::sort(listed);
      std::erase_if(wanted, [&](auto& item) { return !std::ranges::binary_search(listed, item); });
    }
    for (const PartitionValues& item : wanted) {
      if (std::optional<Partition> partition = describe_partition(table, item)) {
        partitions.push_back(*std::move(partition));
      }
    }
    return partitions;
  }

 protected:
  void run(std::string_view task, const Statement& statement) override {
    const Reply reply = session_.write(task, statement);
    if (reply) {
      return;
    }
    Rejection rejection = to_rejection(reply.error());
    rejection.remedy = reply.error().mentions("Cannot find class")
                           ? "Put Hudi's hudi-hadoop-mr-bundle on HiveServer2's class path, or use "
                             "--sync-mode hms."
                           : statement.remedy;
    fail_write(task, rejection);
  }

  // Once the check can be lifted, what the session shows of it may be our own doing.
  TypeCheck server_check() override {
    if (can_lift_check_) {
      return TypeCheck::by_position_of_scalars;
    }
    const std::string key = "hive.metastore.disallow.incompatible.col.type.changes";
    const auto is_off = [](const std::optional<std::string>& value) {
      return value && text::equal_ignoring_case(text::trim(*value), "false");
    };
    const std::optional<std::string> of_metastore = session_.setting(kTypesChecked.key);
    if (!of_metastore) {
      // Hive 2 shows only HiveServer2's own value, which mostly comes from the same file.
      return is_off(session_.setting(key)) ? TypeCheck::none : TypeCheck::by_position;
    }
    can_lift_check_ = !is_off(of_metastore) && !is_off(session_.setting("metaconf:" + key));
    return can_lift_check_ ? TypeCheck::by_position_of_scalars : TypeCheck::none;
  }

  bool may_be_hive2() override { return session_.version() < "3"; }

  void run_granting(const std::function<void()>& work) override { as_admin(session_, work); }

 private:
  static const Rows& rows_of(std::string_view task, const Reply& reply) {
    if (reply) {
      return *reply;
    }
    if (reply.error().code == kNoTable) {
      throw CatalogConflict(std::format("Can't {}: it has gone.", task));
    }
    fail_read(task, to_rejection(reply.error()));
  }

  std::optional<Partition> describe_partition(const Table& table, const PartitionValues& values) {
    const std::string task = task_on("read a partition of", table.name);
    PartitionSpec spec = spec_of(table, values);
    spec.settings.push_back(kJson);
    const Reply reply = session_.read(
        task, {.text = "DESCRIBE EXTENDED " + identifier(table.name) + " " + spec.text,
               .settings = spec.settings});
    if (!reply && reply.error().code == kNoPartition) {
      return std::nullopt;
    }
    Partition partition = read_partition(table, whole(rows_of(task, reply)));
    // A metastore on MySQL may ignore letter case, and so give one that was not asked for.
    return partition.values == values ? std::optional(std::move(partition)) : std::nullopt;
  }

  /// Takes the partitions that plans show out of `wanted`.
  std::vector<Partition> take_planned(const Table& table, std::set<PartitionValues>& wanted) {
    std::vector<Partition> partitions;
    // A view's plan shows the partitions of the table under it.
    if (table.type.ends_with("VIEW") || !plan_is_unambiguous(table)) {
      return partitions;
    }
    std::vector<std::string> conditions(wanted.size());
    std::ranges::transform(wanted, conditions.begin(),
                           std::bind_front(condition, std::cref(table)));
    for (const auto batch : conditions | std::views::chunk(partitions_per_plan(table))) {
      std::optional<std::vector<Partition>> planned = plan_query(table, text::join(batch, " OR "));
      if (!planned) {
        break;
      }
      std::ranges::copy_if(*planned, std::back_inserter(partitions),
                           [&](const Partition& item) { return wanted.erase(item.values) > 0; });
    }
    return partitions;
  }

  /// Nullopt if the server gives no such plan, as when we may not SELECT.
  std::optional<std::vector<Partition>> plan_query(const Table& table, const std::string& where) {
    const std::string task = task_on("plan a query of", table.name);
    try {
      const Reply reply = session_.read(
          task, {.text = std::format("EXPLAIN FORMATTED EXTENDED SELECT * FROM {} WHERE {}",
                                     identifier(table.name), where),
                 .settings = {kAlwaysFetch, kFetchAnySize}});
      return read_planned_partitions(table, whole(rows_of(task, reply)));
    } catch (const CatalogError& error) {
      spdlog::debug("{} So its partitions are read one by one.", error.what());
      return std::nullopt;
    }
  }

  Session session_;
  bool can_lift_check_ = false;
};

}  // namespace

std::unique_ptr<MetaSyncOperations> make_catalog(const Endpoint& endpoint) {
  return std::make_unique<HiveQlCatalog>(endpoint);
}

}  // namespace metasync::catalog::hiveql
