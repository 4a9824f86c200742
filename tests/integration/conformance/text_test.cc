// Users' text arrives as typed, or is refused. A back end that must refuse some names it in
// BackEnd::cannot, as in "newline in a comment".

#include "integration/conformance/conformance.h"
#include "metasync/errors.h"

namespace metasync::test {
namespace {

using catalog::Column;
using catalog::Partition;
using catalog::Table;
using testing::ElementsAre;
using testing::IsEmpty;

struct Text {
  std::string name;
  std::string value;
};

std::vector<Text> odd_texts() {
  return {{"quote", "o'k \"a\""},  {"backtick", "a`b``"},    {"backslash", "a\\n\\"},
          {"semicolon", "a;b --"}, {"newline", "a\nb\r\tc"}, {"variable", "${x}"},
          {"percent", "a%20b%"},   {"slash", "a/b"},         {"equals", "x=y:z"},
          {"space", "a b  c"},     {"Chinese", "北京"},      {"emoji", "a🚕"}};
}

/// Runs `check` with each text, expecting a refusal of those that the back end has declared.
void with_each_text(const BackEnd& back_end, const std::string& place,
                    const std::vector<Text>& texts,
                    const std::function<void(const std::string&)>& check) {
  for (const Text& text : texts) {
    const std::string what = text.name + " in a " + place;
    SCOPED_TRACE(what);
    if (back_end.cannot.contains(what)) {
      EXPECT_THROW(check(text.value), CatalogRefusal);
    } else {
      EXPECT_NO_THROW(check(text.value));
    }
  }
}

TEST_P(Conformance, KeepsAnyTextInAComment) {
  with_each_text(GetParam(), "comment", odd_texts(), [&](const std::string& text) {
    catalog_->drop_table(name_);
    Table wanted = trips();
    wanted.columns[0].comment = text;
    wanted.partition_keys[0].comment = text;
    EXPECT_EQ(create(wanted).partition_keys[0].comment, text);
    catalog_->update_table_comments(name_, {{"note", text}});
    EXPECT_THAT(stored().columns,
                ElementsAre(Column{"id", "int", text}, Column{"note", "string", text}));
  });
}

TEST_P(Conformance, KeepsAnyTextInAParameter) {
  create(trips());
  with_each_text(GetParam(), "parameter", odd_texts(), [&](const std::string& text) {
    const bool in_serde = can("SerDe parameters");
    alter([&](Table& table) {
      table.parameters[text] = text;
      if (in_serde) {
        table.serde_parameters[text] = text;
      }
    });
    Table table = stored();
    EXPECT_EQ(table.parameters[text], text);
    EXPECT_EQ(table.serde_parameters[text], in_serde ? text : "");
  });
}

TEST_P(Conformance, KeepsAnyTextInAColumnName) {
  with_each_text(GetParam(), "column name", odd_texts(), [&](const std::string& text) {
    catalog_->drop_table(name_);
    Table wanted = trips();
    wanted.columns = {{text, "int"}};
    wanted.partition_keys = {{"k" + text, "string"}};
    add_if_held(create(wanted), {oslo_});
    EXPECT_THAT(catalog_->get_metastore_field_schemas(name_),
                ElementsAre(Column{text, "int"}, Column{"k" + text, "string"}));
    expect_if_held({oslo_});
  });
}

// Which characters a table's name may have depends on the server's version and settings.
TEST_P(Conformance, KeepsOrRefusesAnyTextInATableName) {
  for (const Text& text : odd_texts()) {
    SCOPED_TRACE(text.name);
    Table wanted = trips();
    wanted.name.table = text.value;
    try {
      catalog_->create_table(wanted);
    } catch (const CatalogRefusal&) {
      EXPECT_FALSE(catalog_->table_exists(wanted.name));
      continue;
    }
    EXPECT_EQ(catalog_->require_table(wanted.name).name.table, text.value);
    catalog_->drop_table(wanted.name);
    EXPECT_FALSE(catalog_->table_exists(wanted.name));
  }
}

TEST_P(Conformance, KeepsAnyTextInAPartitionValue) {
  if (refuses_partitions()) {
    return;
  }
  std::vector<Text> texts = odd_texts();
  texts.push_back({"null", "__HIVE_DEFAULT_PARTITION__"});
  texts.push_back({"padding", " a "});
  texts.push_back({"punctuation", "!#$&()*+,-.<>?@[]^_{|}~\x01\x1F\x7F"});
  // Hive's own schemas hold 256 characters, but tables that DataNucleus made hold one fewer.
  texts.push_back({"long text", std::string(255, 'a')});
  const Table table = create(trips());
  with_each_text(GetParam(), "partition value", texts, [&](const std::string& text) {
    Partition partition{{text}, "oslo"};
    catalog_->add_partitions(table, {&partition, 1});
    EXPECT_THAT(catalog_->list_partitions(table), ElementsAre(partition.values));
    partition.path = "lima";
    catalog_->update_partitions(table, {&partition, 1});
    EXPECT_THAT(partitions(), ElementsAre(partition));
    catalog_->remove_partitions(table, {&partition, 1});
    EXPECT_THAT(partitions(), IsEmpty());
  });
}

// Hive converts a value to its key's type when it can, and so confuses some of these.
TEST_P(Conformance, KeepsEachSpellingOfATypedPartitionValue) {
  if (refuses_partitions()) {
    return;
  }
  const std::string null(catalog::kDefaultPartition);
  const std::map<std::string, std::vector<std::string>> spellings = {
      {"int", {"007", "7", "-1", "+7", "x", null}},
      {"string", {"a", "a ", "A", "007", "7", "null", null}},
      {"date", {"2024-05-06", "2024-5-6", "0001-01-01", null}},
      {"timestamp",
       {"2024-05-06 07:30:00", "2024-05-06 07:30:00.0", "2024-05-06 07:30:00.120", null}},
      {"boolean", {"true", "TRUE", "false", null}},
      {"decimal(9,2)", {"1.50", "1.5", "10.00", null}},
      {"double", {"1.0", "1", "1.0E10", "NaN"}},
      {"char(3)", {"a", "a ", null}}};
  for (const auto& [type, values] : spellings) {
    SCOPED_TRACE(type);
    catalog_->drop_table(name_);
    Table wanted = trips();
    wanted.partition_keys[0].type = type;
    // With such a key alone, HiveQL may refuse a drop.
    if (type == "boolean" || type == "char(3)") {
      wanted.partition_keys.push_back({"zone", "string"});
    }
    const Table table = create(wanted);
    std::vector<Partition> expected;
    for (const std::string& value : values) {
      expected.push_back({{value}, "oslo"});
      expected.back().values.resize(table.partition_keys.size(), "north");
    }
    std::ranges::sort(expected);
    if (!can("trailing spaces") && type == "string") {
      EXPECT_THAT([&] { catalog_->add_partitions(table, expected); },
                  fails_with<CatalogRefusal>("trailing spaces"));
      std::erase(expected, Partition{{"a "}, "oslo"});
    }
    catalog_->add_partitions(table, expected);
    expected.front().path = "lima";
    catalog_->update_partitions(table, std::span(expected).first(1));
    for (; !expected.empty(); expected.pop_back()) {
      ASSERT_EQ(partitions(), expected);
      EXPECT_NO_THROW(catalog_->remove_partitions(table, {&expected.back(), 1}))
          << expected.back().values[0];
    }
    EXPECT_THAT(partitions(), IsEmpty());
  }
}

TEST_P(Conformance, DropsOneBooleanPartitionOrRefusesByName) {
  if (refuses_partitions()) {
    return;
  }
  Table wanted = trips();
  wanted.partition_keys[0].type = "boolean";
  const Table table = create(wanted);
  const std::vector<Partition> both{{{"false"}, "lima"}, {{"true"}, "oslo"}};
  catalog_->add_partitions(table, both);
  const auto drop = [&] { catalog_->remove_partitions(table, std::span(both).first(1)); };
  if (can("drop by a boolean")) {
    drop();
    EXPECT_THAT(partitions(), ElementsAre(both.back()));
  } else {
    EXPECT_THAT(drop, fails_with<CatalogRefusal>("city=false"));
    EXPECT_EQ(partitions(), both);
  }
}

TEST_P(Conformance, ReadsAnEmptyPartitionValueAsNull) {
  if (refuses_partitions()) {
    return;
  }
  const Table table = create(trips());
  with_each_text(GetParam(), "partition value", {{"null", ""}}, [&](const std::string& text) {
    const Partition partition{{text}, "oslo"};
    catalog_->add_partitions(table, {&partition, 1});
    EXPECT_THAT(partitions(), ElementsAre(Partition{{"__HIVE_DEFAULT_PARTITION__"}, "oslo"}));
    catalog_->remove_partitions(table, {&partition, 1});
    EXPECT_THAT(partitions(), IsEmpty());
  });
}

TEST_P(Conformance, KeepsAnyTextInALocation) {
  if (refuses_partitions()) {
    return;
  }
  const Table table = create(trips());
  with_each_text(GetParam(), "location", odd_texts(), [&](const std::string& text) {
    const Partition partition{{"oslo"}, "city=" + text};
    catalog_->add_partitions(table, {&partition, 1});
    EXPECT_THAT(partitions(), ElementsAre(partition));
    catalog_->remove_partitions(table, {&partition, 1});
  });
}

}  // namespace
}  // namespace metasync::test
