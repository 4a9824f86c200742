#include <format>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "arguments.h"
#include "flag_use.h"
#include "help/usage.h"
#include "metasync/errors.h"
#include "metasync/text.h"
#include "plan_text.h"
#include "terminal.h"

namespace metasync::cli {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

/// The flags that were read, or the error.
std::string parsed(const Words& words, const Command& command = kSyncCommand) {
  try {
    const Arguments arguments = parse_arguments(command, words);
    std::string text;
    for (const config::Flag& flag : arguments.sources.flags) {
      text += std::format("{}=<{}> ", flag.setting->flag, flag.value);
    }
    for (const auto& [flag, value] : arguments.options) {
      text += std::format("{}:<{}> ", flag, value);
    }
    return text;
  } catch (const ConfigError& error) {
    return error.what();
  }
}

TEST(Arguments, ReadsFlagsAndNeverQuotesAValue) {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--full", "--table", "t"}, "full=<true> table=<t> "},
      {{"--full=false", "--sync-comment", "FALSE"}, "full=<false> sync-comment=<FALSE> "},
      {{"--table=a=b", "--database=", "--user", ""}, "table=<a=b> database=<> user=<> "},
      {{"--pass", "-x", "--pass", "--odd"}, "pass=<-x> pass=<--odd> "},
      {{"--json", "--json=false", "-h"}, "help:<true> "},
      {{"--table", "--full"}, "--table needs a value."},
      {{"--table"}, "--table needs a value."},
      {{"--base_path", "x"}, R"(sync has no flag "--base_path". Did you mean --base-path?)"},
      {{"-table", "x"}, R"(sync has no flag "-table". Did you mean --table?)"},
      {{"--metastore", "x"}, R"(sync has no flag "--metastore". Did you mean --metastore-uris?)"},
      {{"--output", "json"}, R"(sync has no flag "--output". See `metasync sync --help`.)"},
      {{"--pas=hunter2"}, R"(sync has no flag "--pas". Did you mean --pass?)"},
      {{"--pass hunter2"}, R"(sync has no flag "--pass".... Did you mean --pass?)"},
      {{"-phunter2"}, R"(sync has no flag "-p". See `metasync sync --help`.)"},
      {{"--pass", "hunter", "two"},
       "There is a word too many after --pass. Quote a value that has spaces in it."},
      {{"--full", "plan"}, "Put the command first: metasync plan ..."},
      {{"/lake/trips"}, "sync takes the table as --base-path PATH."},
      {{"--config", "a", "--config", "b"}, "--config takes one file."},
  };
  for (const auto& [words, want] : cases) {
    EXPECT_EQ(parsed(words), want);
  }
}

TEST(Arguments, InspectTakesAPath) {
  EXPECT_EQ(parsed({"--json", "/t"}, kInspectCommand), "base-path=</t> json:<true> ");
  EXPECT_EQ(parsed({"--", "-t"}, kInspectCommand), "base-path=<-t> ");
  EXPECT_EQ(parsed({"/t", "/u"}, kInspectCommand), "inspect takes one path.");
}

TEST(Arguments, ShortHelpFitsAScreenAndNamesOnlyRealFlags) {
  for (const Command* command : commands()) {
    const std::string help = short_help(*command);
    EXPECT_LE(std::ranges::count(help, '\n'), 30) << help;
    for (const std::string& flag : text::split_list(command->usual_flags, ' ')) {
      EXPECT_TRUE(help.contains(std::format("\n  --{} ", flag))) << command->name << " " << flag;
    }
  }
}

TEST(Arguments, EveryExampleParses) {
  for (const Command* command : commands()) {
    for (const Example& example : command->examples) {
      const std::string_view words = example.arguments.substr(0, example.arguments.find('>'));
      const Arguments arguments = parse_arguments(*command, text::split_list(words, ' '));
      EXPECT_NO_THROW(refuse_unused(arguments.sources.flags, *command)) << example.arguments;
      EXPECT_FALSE(words.empty()) << command->name;
    }
  }
}

TEST(Arguments, FullHelpHasEveryFlag) {
  const std::string help = full_help(kServeCommand);
  for (const config::Setting& setting : config::settings()) {
    EXPECT_TRUE(setting.flag.empty() || help.contains(std::format("  --{}", setting.flag)))
        << setting.flag;
  }
}

TEST(Arguments, OurFlagsSuitOnlyTheCommandsThatUseThem) {
  const auto takers = [](const std::string& flag) {
    std::string names;
    for (const Command* command : commands()) {
      try {
        refuse_unused(parse_arguments(*command, {flag + "=1"}).sources.flags, *command);
        names += std::format("{} ", command->name);
      } catch (const ConfigError& error) {
        EXPECT_THAT(error.what(),
                    HasSubstr(std::format("{} does not use {},", command->name, flag)));
      }
    }
    return names;
  };
  const std::string all =
      "sync plan verify inspect status wait discover drop serve collect doctor ";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--listen", "serve "},
      {"--interval", "serve "},
      {"--repair", "sync plan discover serve doctor "},
      {"--verify-interval", "sync plan discover serve doctor "},
      {"--allow-move", "sync plan verify discover serve doctor "},
      {"--force-recreate", "sync plan verify discover serve doctor "},
      {"--shard", "sync plan verify status wait discover drop serve doctor "},
      {"--ssl", "sync plan verify status wait discover drop serve collect doctor "},
      {"--log-level", all},
      {"--support-timestamp", all},
      {"--metastore-uris", all},
  };
  for (const auto& [flag, want] : cases) {
    EXPECT_EQ(takers(flag), want) << flag;
  }
}

TEST(Terminal, EscapesWhatCouldDriveIt) {
  EXPECT_EQ(printable(R"(北京 é "a\b")"), R"(北京 é "a\b")");
  EXPECT_EQ(printable("a\nb\x1B[2J\x7F"), R"(a\nb\u{1b}[2J\u{7f})");
  EXPECT_EQ(printable("\u009B\u2028"), R"(\u{9b}\u{2028})");
  EXPECT_EQ(printable("\xE5x\xFF"), R"(\x{e5}x\x{ff})");
}

TEST(Terminal, MasksPasswordsInUrls) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"at postgresql://etl:p@ss/w@db:5432/hive.", "at postgresql://etl:***@db:5432/hive."},
      {"thrift://a:1,thrift://u:p@b:2", "thrift://a:1,thrift://u:***@b:2"},
      {"jdbc:postgresql://db/h?user=u&password=p@w&ssl=1",
       "jdbc:postgresql://db/h?user=u&password=***&ssl=1"},
      {R"("jdbc:hive2://h/;trustStorePassword=a\"b" is bad)",
       R"("jdbc:hive2://h/;trustStorePassword=***" is bad)"},
      {"hdfs://nn:8020/lake/a@b", "hdfs://nn:8020/lake/a@b"},
      {"abfs://box@account/token=1", "abfs://box@account/token=1"},
  };
  for (const auto& [text, want] : cases) {
    EXPECT_EQ(redact(text), want);
  }
}

TEST(Terminal, AlignsWideCharacters) {
  EXPECT_EQ(align(std::vector<Words>{{"北京", "a"}, {"é", "b"}, {"a long last cell"}}),
            "北京  a\né     b\na long last cell\n");
}

OutcomeRow trips() {
  OutcomeRow row{.name = {"sales", "trips"}};
  engine::Plan& plan = row.result.plan;
  plan.after.partition_keys = {{.name = "city", .type = "string"}};
  plan.after.parameters = {{"last_commit_time_sync", "001"},
                           {"spark.sql.sources.schema.numParts", "1"},
                           {"spark.sql.sources.schema.part.0", "{old}"}};
  plan.before = plan.after;
  return row;
}

TEST(PlanText, ReadsLikeADiff) {
  using Kind = engine::ColumnChange::Kind;
  OutcomeRow row = trips();
  engine::Plan& plan = row.result.plan;
  plan.entry = engine::EntryChange::alter;
  plan.columns = {{.kind = Kind::added, .name = "tip", .after = "double"},
                  {.kind = Kind::retyped, .name = "fare", .before = "int", .after = "bigint"},
                  {.kind = Kind::removed, .name = "old", .before = "date"},
                  {.kind = Kind::commented, .name = "id", .after = "two\nlines"}};
  plan.partitions.add = {{.values = {"lima"}, .path = "city=lima"}};
  plan.partitions.move = {{.values = {"oslo"}, .path = "oslo\x1B"}};
  plan.partitions.drop = {{.values = {"rome"}, .path = "city=rome"}};
  plan.before->serde_parameters = {{"gone", "1"}};
  plan.after.parameters["spark.sql.sources.schema.part.0"] = "{longer}";
  plan.after.parameters["fs.s3a.secret.key"] = "hunter2";
  plan.after.parameters["metasync.state"] = "ours";
  plan.final_parameters = {{"last_commit_time_sync", "002"}};
  EXPECT_EQ(plan_text(row, {}), R"(sales.trips: update
  + column     tip double
  ~ column     fare int -> bigint
  - column     old date
  ~ comment    id "" -> "two\nlines"
  + partition  city=lima
  ~ partition  city=oslo at oslo\u{1b} (moved)
  - partition  city=rome
  - serde      gone = 1
  + property   fs.s3a.secret.key = ***
  ~ property   Spark's schema = 5 characters -> 8 characters
  ~ property   last_commit_time_sync = 001 -> 002
)");
}

TEST(PlanText, CutsLongListsUnlessVerbose) {
  OutcomeRow row = trips();
  for (int number = 1; number <= 25; ++number) {
    row.result.plan.partitions.add.push_back(
        {.values = {std::to_string(number)}, .path = std::format("city={}", number)});
  }
  EXPECT_THAT(plan_text(row, {}),
              EndsWith("city=10\n  + ...        and 15 more (--verbose lists them)\n"));
  EXPECT_THAT(plan_text(row, {.verbose = true}), EndsWith("city=25\n"));
  EXPECT_THAT(plan_text(row, {}), Not(HasSubstr("\x1B")));
  EXPECT_THAT(plan_text(row, {.palette = {.enabled = true}}),
              HasSubstr("\x1B[32m+ partition  city=1\x1B[0m\n"));
}

TEST(PlanText, ShowsWhatAppliesBesideWhatIsRefused) {
  OutcomeRow row = trips();
  row.error = "fare can't become int.";
  row.result.drift = true;
  row.result.counts.partitions_added = 1;
  row.result.plan.refusals = {row.error};
  row.result.plan.partitions.add = {{.values = {"lima"}, .path = "city=lima"}};
  const std::string refusal = "  ! refused    fare can't become int.\n";
  const std::string lines = "  + partition  city=lima\n" + refusal;
  EXPECT_EQ(plan_text(row, {}), "sales.trips: refused in part\n" + lines);
  EXPECT_THAT(verify_text(row, {}), EndsWith("needs these changes\n" + lines));
  EXPECT_EQ(sync_text(row, {}), "sales.trips: failed, 1 partition added\n" + refusal);
  row.result.plan.is_blocked = true;
  EXPECT_EQ(plan_text(row, {}), "sales.trips: refused\n" + lines);
}

TEST(PlanText, TellsOfDriftAndOfAnEntryThatStaysAway) {
  OutcomeRow row = trips();
  row.result.comparison = {.found = false};
  EXPECT_EQ(sync_text(row, {}), "sales.trips: unchanged\n");
  row.result.comparison = {.found = true};
  EXPECT_EQ(sync_text(row, {}), "sales.trips: unchanged, drift found and not mended\n");
  row.result = {.status = engine::Status::updated,
                .counts = {.partitions_added = 2},
                .comparison = engine::Drift{.found = true, .repaired = true}};
  EXPECT_EQ(sync_text(row, {}), "sales.trips: updated, 2 partitions added, drift mended\n");
  row.result = {.status = engine::Status::skipped, .is_absent = true};
  row.base_path = "/lake/trips";
  EXPECT_EQ(verify_text(row, {}), "sales.trips: skipped, the table at /lake/trips has no entry\n");
}

TEST(PlanText, SaysWhenThereIsNothingToDo) {
  EXPECT_EQ(plan_text(trips(), {}), "sales.trips: no changes\n");
  EXPECT_EQ(verify_text(trips(), {}), "sales.trips: in sync\n");
  EXPECT_EQ(sync_text({.base_path = "/lake/x", .error = "no table"}, {}), "/lake/x: failed\n");
}

}  // namespace
}  // namespace metasync::cli
