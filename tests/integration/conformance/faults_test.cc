// A sync that fails, dies or meets a rival at any point is healed by the next.

#include <format>

#include "integration/conformance/conformance.h"
#include "integration/conformance/scenario.h"
#include "metasync/errors.h"
#include "support/catalog/memory_catalog.h"
#include "support/catalog/watched_catalog.h"
#include "support/lake/delta_log.h"

namespace metasync::test {
namespace {

using catalog::MetaSyncOperations;
using Call = WatchedCatalog::Call;

enum class Fault : std::uint8_t { killed_before, reply_lost, request_lost };

/// A point between two reads leaves what the one before it leaves. Only in memory is it cheap to
/// try those too.
bool is_worth_trying(MetaSyncOperations& catalog, const Call& call) {
  return call.write || dynamic_cast<MemoryCatalog*>(&catalog) != nullptr;
}

/// Makes the `nth` call that is worth trying fail. False if the run had no such call.
bool sync_with(Fault fault, std::size_t nth, Scenario& scenario, MetaSyncOperations& catalog) {
  WatchedCatalog faulty(catalog);
  std::size_t seen = 0;
  const auto strike = [&](const Call& call) {
    const bool applies =
        fault == Fault::killed_before ? is_worth_trying(catalog, call) : call.write;
    if (!applies || seen++ != nth) {
      return;
    }
    if (fault == Fault::killed_before) {
      throw Killed();
    }
    throw OutcomeUnknown("no reply");
  };
  fault == Fault::reply_lost ? faulty.after_each(strike) : faulty.before_each(strike);
  const std::string result = scenario.sync(faulty);
  const bool struck = seen > nth;
  EXPECT_EQ(result, struck && fault == Fault::killed_before ? "killed" : "");
  return struck;
}

/// `prepare` leaves commits to sync. Those that it returns are rolled back after the faulty run,
/// which leaves the timeline with no trace of what that run wrote.
void try_each_fault(MetaSyncOperations& catalog, const catalog::TableName& name,
                    const std::function<std::vector<std::string>(Scenario&)>& prepare,
                    const std::vector<std::string>& cities) {
  for (const Fault fault : {Fault::killed_before, Fault::reply_lost, Fault::request_lost}) {
    std::size_t nth = 0;
    for (bool struck = true; struck && !testing::Test::HasFailure(); ++nth) {
      SCOPED_TRACE(std::format("fault {} at call {}", static_cast<int>(fault), nth));
      Scenario scenario(catalog, name);
      const std::vector<std::string> doomed = prepare(scenario);
      struck = sync_with(fault, nth, scenario, catalog);
      for (const std::string& time : doomed) {
        scenario.table().rollback(time);
      }
      scenario.table().commit({"city=zug"});
      scenario.expect_healed(cities);
    }
    // Without partitions, a sync is one write.
    EXPECT_GT(nth, catalog.capabilities().partitions ? 3U : 1U);
  }
}

std::string schema_with(const writer::Column& column) {
  return writer::avro_schema({{"id", "string"}, column, {"fare", "double"}, {"city", "string"}});
}

TEST_P(Conformance, AFaultInAFirstSyncIsHealed) {
  const auto prepare = [](Scenario& scenario) -> std::vector<std::string> {
    scenario.table().commit({"city=lima", "city=oslo"});
    return {scenario.table().commit({"city=rome"})};
  };
  try_each_fault(*catalog_, name_, prepare, {"lima", "oslo", "zug"});
}

TEST_P(Conformance, AFaultInAnIncrementalSyncIsHealed) {
  const auto prepare = [](Scenario& scenario) -> std::vector<std::string> {
    writer::TableWriter& table = scenario.table();
    table.set_schema(schema_with({"ts", "int"}));
    table.commit({"city=lima", "city=oslo"});
    EXPECT_EQ(scenario.sync(), "");
    table.set_schema(schema_with({"ts", "long"}));
    table.commit({"city=bern"});
    const std::string deletion = table.delete_partitions({"city=lima"});
    return {table.commit({"city=rome"}), deletion};
  };
  try_each_fault(*catalog_, name_, prepare, {"bern", "lima", "oslo", "zug"});
}

TEST_P(Conformance, AnInterruptedRecreateIsFinished) {
  const auto prepare = [](Scenario& scenario) -> std::vector<std::string> {
    scenario.settings.mapping.base_file_format = "ORC";  // A Parquet entry may change in place.
    scenario.table().commit({"city=oslo"});
    EXPECT_EQ(scenario.sync(), "");
    scenario.table().set_schema(schema_with({"ts", "int"}));
    scenario.table().commit();
    scenario.settings.policy.recreate_on_error = true;
    return {scenario.table().commit({"city=rome"})};
  };
  try_each_fault(*catalog_, name_, prepare, {"oslo", "zug"});
}

TEST_P(Conformance, AFaultInASyncOfADeltaTableIsHealed) {
  using Log = writer::DeltaLog;
  const bool retypes = can("lift type checks");
  const auto heals = [&](Fault fault, std::size_t nth, bool is_first) {
    Scenario scenario(*catalog_, name_);
    scenario.settings.formats = {source::TableFormat::delta};
    Log log(scenario.files());
    log.create({Log::field("id", "string")});
    EXPECT_EQ(is_first ? "" : scenario.sync(), "");
    const std::string id = Log::field("id", retypes ? "date" : "string");
    log.commit(Log::metadata({id, Log::field("n", "integer", "Doomed")}));
    const bool struck = sync_with(fault, nth, scenario, *catalog_);
    log.commit(Log::metadata({id, Log::field("n", "long")}));
    scenario.expect_healed({});
    EXPECT_THAT(stored().columns,
                testing::ElementsAre(catalog::Column{"id", retypes ? "date" : "string"},
                                     catalog::Column{"n", "bigint"}));
    return struck;
  };
  for (const bool is_first : {true, false}) {
    for (const Fault fault : {Fault::killed_before, Fault::reply_lost, Fault::request_lost}) {
      std::size_t nth = 0;
      while (heals(fault, nth, is_first) && !HasFailure()) {
        ++nth;
      }
      EXPECT_GT(nth, 0U);
    }
  }
}

/// Knows when it is inside a transaction, where a rival would only wait for it.
class Racer : public WatchedCatalog {
 public:
  using WatchedCatalog::WatchedCatalog;

  void transact(const catalog::TableName& name, const std::function<void()>& work) override {
    at_transaction();
    is_locked = capabilities().transactions;
    WatchedCatalog::transact(name, work);
  }

  std::function<void()> at_transaction;
  bool is_locked = false;
};

/// The first run is to add rome and drop lima. At its `nth` chance it stalls, while a rival syncs
/// commits that reverse both. It then makes up to `writes` more writes. False if it never stalled.
bool race(MetaSyncOperations& catalog, const catalog::TableName& name, std::size_t nth,
          std::size_t writes) {
  Scenario scenario(catalog, name);
  writer::TableWriter& table = scenario.table();
  table.commit({"city=lima", "city=oslo"});
  EXPECT_EQ(scenario.sync(), "");
  table.overwrite_table({"city=oslo", "city=rome"});

  Racer first(catalog);
  std::size_t chances = 0;
  first.at_transaction = [&] {
    if (chances++ == nth) {
      scenario.write_lake([&] { table.overwrite_table({"city=lima", "city=oslo", "city=zug"}); });
      EXPECT_EQ(scenario.sync(), "");
    }
  };
  first.before_each([&](const Call& call) {
    if (!first.is_locked && is_worth_trying(catalog, call)) {
      first.at_transaction();
    }
    if (chances > nth && call.write && writes-- == 0) {
      throw Killed();
    }
  });
  EXPECT_THAT(scenario.sync(first), testing::AnyOf("", "killed"));
  if (chances > nth) {
    scenario.expect_healed({"lima", "oslo", "zug"});
  }
  return chances > nth;
}

TEST_P(Conformance, AStalledRivalHidesNothing) {
  for (const std::size_t writes : {1U, 2U, 100U}) {
    std::size_t nth = 0;
    for (bool stalled = true; stalled && !HasFailure(); ++nth) {
      SCOPED_TRACE(std::format("stalled at chance {}, then {} writes", nth, writes));
      stalled = race(*catalog_, name_, nth, writes);
    }
    EXPECT_GT(nth, 1U);
  }
}

}  // namespace
}  // namespace metasync::test
