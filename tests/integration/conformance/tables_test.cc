#include "integration/conformance/conformance.h"
#include "metasync/errors.h"

namespace metasync::test {
namespace {

using catalog::Column;
using catalog::Table;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Key;
using testing::Not;
using testing::Pair;

TEST_P(Conformance, CreatesADatabaseOnce) {
  const std::string other = name_.database + "_b";
  EXPECT_FALSE(catalog_->database_exists(other));
  catalog_->create_database(other);
  EXPECT_TRUE(catalog_->database_exists(other));

  create(trips());
  catalog_->create_database(name_.database);
  EXPECT_TRUE(catalog_->table_exists(name_));
}

TEST_P(Conformance, DescribesItself) { EXPECT_THAT(catalog_->describe().server, Not(IsEmpty())); }

TEST_P(Conformance, FindsNoTableThatWasNotCreated) {
  EXPECT_FALSE(catalog_->get_table(name_));
  EXPECT_FALSE(catalog_->table_exists({"no_such_database", "trips"}));
  EXPECT_THAT([&] { std::ignore = stored(); }, fails_with<CatalogConflict>("trips"));
}

TEST_P(Conformance, ReadsATableAsItWasCreated) {
  Table wanted = trips();
  wanted.columns.push_back({"legs", "array<struct<toCity:string,fees:map<string,decimal(9,2)>>>"});
  const Table table = create(wanted);
  EXPECT_EQ(table.name, name_);
  EXPECT_EQ(table.type, "EXTERNAL_TABLE");
  EXPECT_EQ(table.owner == "etl", can("owners"));
  EXPECT_EQ(table.location, folder("trips"));
  EXPECT_EQ(table.columns, wanted.columns);
  EXPECT_EQ(table.partition_keys, wanted.partition_keys);
  EXPECT_EQ(table.formats, wanted.formats);
  EXPECT_EQ(table.serde_parameters, wanted.serde_parameters);
  EXPECT_THAT(table.parameters, IsSupersetOf(wanted.parameters));
  // With these, Hive would add folders that we dropped, or delete the data with the table.
  EXPECT_THAT(table.parameters, Not(Contains(Key("discover.partitions"))));
  EXPECT_THAT(table.parameters, Not(Contains(Key("external.table.purge"))));
}

TEST_P(Conformance, KeepsColumnNamesInLowerCase) {
  Table wanted = trips();
  wanted.columns = {{"TripId", "int"}};
  EXPECT_THAT(create(wanted).columns, ElementsAre(Column{"tripid", "int"}));
}

TEST_P(Conformance, CreatesATableWithoutPartitions) {
  Table wanted = trips();
  wanted.partition_keys.clear();
  EXPECT_THAT(create(wanted).partition_keys, IsEmpty());
  expect_if_held({});
}

TEST_P(Conformance, ConflictsWithATakenName) {
  create(trips());
  Table second = trips();
  second.parameters["team"] = "rival";
  EXPECT_THROW(catalog_->create_table(second), CatalogConflict);
  EXPECT_EQ(stored().parameters["team"], "fares");
}

TEST_P(Conformance, RefusesATableThatItCannotHold) {
  struct Case {
    std::string message;
    std::function<void(Table&)> change;
  };
  const catalog::Limits limits = catalog_->capabilities().limits;
  const std::vector<Case> cases = {
      {"no_such_database", [](Table& t) { t.name.database = "no_such_database"; }},
      {"table name", [&](Table& t) { t.name.table.assign(limits.name + 1, 'a'); }},
      {"two columns", [](Table& t) { t.columns.push_back({"ID", "int"}); }},
      {"comment of \"id\"",
       [&](Table& t) { t.columns[0].comment.assign(limits.comment + 1, 'a'); }},
      {"NUL", [](Table& t) { t.parameters["team"] = std::string("a\0b", 3); }},
      {"UTF-8", [](Table& t) { t.columns[0].comment = "caf\xE9"; }},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.message);
    Table table = trips();
    c.change(table);
    EXPECT_THAT([&] { catalog_->create_table(table); }, fails_with<CatalogRefusal>(c.message));
    EXPECT_FALSE(catalog_->table_exists(name_));
  }
}

TEST_P(Conformance, HoldsTextUpToItsLimits) {
  const catalog::Limits limits = catalog_->capabilities().limits;
  name_.table.assign(limits.name, 't');
  Table wanted = trips();
  wanted.columns = {
      {std::string(limits.column_name, 'c'), "int", std::string(limits.comment, 'x')}};
  wanted.partition_keys = {{std::string(limits.name, 'k'), "string"}};
  wanted.parameters[std::string(limits.parameter_key, 'p')] = std::string(4000, 'v');
  const Table table = create(wanted);
  EXPECT_EQ(table.columns, wanted.columns);
  EXPECT_EQ(table.partition_keys, wanted.partition_keys);
  EXPECT_THAT(table.parameters, IsSupersetOf(wanted.parameters));
}

TEST_P(Conformance, AltersEveryPartOfATable) {
  const std::string owner = create(trips()).owner;
  catalog::Properties serde = trips().serde_parameters;
  if (can("SerDe parameters")) {
    serde["path"] = folder("moved");
  }
  alter([&](Table& table) {
    table.location = folder("moved");
    table.columns = {{"id", "bigint", "the key"}, {"note", "string"}, {"fare", "double"}};
    table.formats.input = "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat";
    table.serde_parameters = serde;
    table.parameters.erase("team");
    table.parameters["tier"] = "gold";
  });
  const Table table = stored();
  EXPECT_EQ(table.type, "EXTERNAL_TABLE");
  EXPECT_EQ(table.owner, owner);
  EXPECT_EQ(table.location, folder("moved"));
  EXPECT_THAT(table.columns, ElementsAre(Column{"id", "bigint", "the key"},
                                         Column{"note", "string"}, Column{"fare", "double"}));
  EXPECT_EQ(table.formats.input,
            "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat");
  EXPECT_EQ(table.serde_parameters, serde);
  EXPECT_THAT(table.parameters, Contains(Pair("tier", "gold")));
  EXPECT_THAT(table.parameters, Not(Contains(Key("team"))));
}

TEST_P(Conformance, RemovesTheLastColumnAndASerdeParameter) {
  create(trips());
  alter([](Table& table) { table.columns.pop_back(); });
  EXPECT_THAT(stored().columns, ElementsAre(Column{"id", "int"}));
  if (!can("SerDe parameters")) {
    return;
  }
  const auto unset = [&] { alter([](Table& table) { table.serde_parameters.erase("path"); }); };
  if (!can("unset SerDe")) {
    EXPECT_THAT(unset, fails_with<CatalogRefusal>("SerDe parameter"));
    return;
  }
  unset();
  EXPECT_THAT(stored().serde_parameters, ElementsAre(Pair("serialization.format", "1")));
}

TEST_P(Conformance, RefusesOtherPartitionKeys) {
  create(trips());
  if (!can("key checks")) {
    alter([](Table& t) { t.partition_keys = {{"day", "int"}, {"town", "string"}}; });
    EXPECT_THAT(stored().partition_keys,
                ElementsAre(Column{"day", "int"}, Column{"town", "string"}));
    return;
  }
  EXPECT_THROW(alter([](Table& t) { t.partition_keys.push_back({"day", "int"}); }), CatalogRefusal);
  EXPECT_THROW(alter([](Table& t) { t.partition_keys[0].name = "town"; }), CatalogRefusal);
  EXPECT_EQ(stored().partition_keys, trips().partition_keys);
}

TEST_P(Conformance, AltersOnlyIfAParameterIsUnchanged) {
  create(trips());
  // The first round starts without the parameter, and the second with it.
  for (const std::string round : {"1", "2"}) {
    SCOPED_TRACE(round);
    const Table before = stored();
    alter([&](Table& t) { t.parameters["state"] = "rival " + round; }, {.unless_changed = "state"});
    Table after = before;
    after.parameters["state"] = "late " + round;
    if (can("conditional writes")) {
      EXPECT_THROW(catalog_->alter_table(before, after, {.unless_changed = "state"}),
                   CatalogConflict);
      EXPECT_EQ(stored().parameters["state"], "rival " + round);
    } else {
      catalog_->alter_table(before, after, {.unless_changed = "state"});
      EXPECT_EQ(stored().parameters["state"], "late " + round);
    }
  }
  alter([](Table& t) { t.parameters["team"] = "maps"; }, {.unless_changed = "state"});
  alter([](Table& t) { t.parameters.erase("state"); }, {.unless_changed = "state"});
  EXPECT_EQ(stored().parameters["team"], "maps");
  EXPECT_THAT(stored().parameters, Not(Contains(Key("state"))));
}

TEST_P(Conformance, RenamesATableWithoutMovingIt) {
  add_if_held(create(trips()), {oslo_});
  const auto rename = [&] { alter([](Table& table) { table.name.table = "journeys"; }); };
  if (!catalog_->capabilities().renames) {
    EXPECT_THROW(rename(), CatalogRefusal);
    return;
  }
  rename();
  EXPECT_FALSE(catalog_->table_exists(name_));
  const Table other = create(trips());
  name_.table = "journeys";
  EXPECT_EQ(stored().location, folder("trips"));
  EXPECT_THAT(partitions(), ElementsAre(oslo_));

  EXPECT_THROW(alter([](Table& table) { table.name.table = "trips"; }), CatalogConflict);
  catalog_->drop_table(other.name);
}

TEST_P(Conformance, ARejectedChangeOfADeltaEntryLeavesItsColumns) {
  Table table = trips();
  table.parameters["table_type"] = "delta";
  const Table before = create(table);
  table.name.table = "journeys";
  catalog_->create_table(table);
  table.columns = {{"ok", "boolean"}};
  EXPECT_THROW(catalog_->alter_table(before, table, {}), CatalogError);
  EXPECT_EQ(stored().columns, before.columns);
  catalog_->drop_table(table.name);
}

TEST_P(Conformance, DropsATableAndItsPartitions) {
  add_if_held(create(trips()), {oslo_});
  catalog_->drop_table(name_);
  EXPECT_FALSE(catalog_->table_exists(name_));
  catalog_->drop_table(name_);
  catalog_->drop_table({"no_such_database", "trips"});
  create(trips());
  expect_if_held({});
}

// The fixture checks that the files stay.
TEST_P(Conformance, LeavesTheFilesOfAManagedTable) {
  Table managed = trips();
  managed.type = "MANAGED_TABLE";
  managed.parameters = {{"external.table.purge", "true"}};
  if (!can("table types")) {
    EXPECT_EQ(create(managed).type, "EXTERNAL_TABLE");
    return;
  }
  if (!can("managed tables")) {
    EXPECT_THROW(create(managed), CatalogRefusal);
    const Table external = create(trips());
    catalog_->add_partitions(external, {&oslo_, 1});
    alter([](Table& t) { t.parameters["external.table.purge"] = "true"; });
    EXPECT_THROW(catalog_->remove_partitions(external, {&oslo_, 1}), CatalogRefusal);
    EXPECT_THROW(catalog_->drop_table(name_), CatalogRefusal);
    alter([](Table& t) { t.parameters.erase("external.table.purge"); });
    return;
  }
  const Table table = create(managed);
  catalog_->add_partitions(table, std::vector{oslo_, lima_});
  EXPECT_THROW(alter([](Table& t) { t.name.table = "journeys"; }), CatalogRefusal);
  catalog_->remove_partitions(table, {&oslo_, 1});
  EXPECT_THAT(partitions(), ElementsAre(lima_));
}

TEST_P(Conformance, ConflictsOnceTheTableHasGone) {
  const Table table = create(trips());
  catalog_->drop_table(name_);
  Table after = table;
  after.parameters["team"] = "maps";
  EXPECT_THROW(catalog_->alter_table(table, after, {}), CatalogConflict);
  EXPECT_FALSE(catalog_->table_exists(name_));
  if (refuses_partitions()) {
    return;
  }
  EXPECT_THROW(std::ignore = catalog_->list_partitions(table), CatalogConflict);
  EXPECT_THROW(std::ignore = catalog_->get_partitions(table, {&oslo_.values, 1}), CatalogConflict);
  EXPECT_THROW(catalog_->add_partitions(table, {&oslo_, 1}), CatalogConflict);
  EXPECT_THROW(catalog_->update_partitions(table, {&oslo_, 1}), CatalogConflict);
  EXPECT_THROW(catalog_->remove_partitions(table, {&oslo_, 1}), CatalogConflict);
  EXPECT_FALSE(catalog_->table_exists(name_));
}

TEST_P(Conformance, RunsATransaction) {
  if (refuses_partitions()) {
    return;
  }
  catalog_->transact(name_, [&] { catalog_->add_partitions(create(trips()), {&oslo_, 1}); });
  EXPECT_THAT(partitions(), ElementsAre(oslo_));

  const auto fail_half_way = [&] {
    catalog_->add_partitions(stored(), {&lima_, 1});
    throw LakeError("stopped");
  };
  EXPECT_THROW(catalog_->transact(name_, fail_half_way), LakeError);
  EXPECT_EQ(partitions(), (catalog_->capabilities().transactions ? std::vector{oslo_}
                                                                 : std::vector{lima_, oslo_}));
}

}  // namespace
}  // namespace metasync::test
