#include "hiveql/partition_statements.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <ranges>

#include "hiveql/clauses.h"
#include "hiveql/partition_spec.h"
#include "hiveql/quoting.h"
#include "metasync/catalog/hive_type.h"
#include "metasync/catalog/partitions.h"
#include "metasync/text.h"

namespace metasync::catalog::hiveql {
namespace {

constexpr std::size_t kAddsPerStatement = 250;
/// Hive makes one nested expression of a DROP's partitions, and walks it by recursion.
constexpr std::size_t kDropsPerStatement = 100;

/// Hive refuses a new value that holds one of these.
constexpr auto kReserved = std::to_array<std::string_view>(
    {"__HIVE_DEFAULT_ZOOKEEPER_PARTITION__", "_INTERMEDIATE_ORIGINAL", "_INTERMEDIATE_ARCHIVED",
     "_INTERMEDIATE_EXTRACTED"});

bool mentions(const PartitionValues& values, std::string_view word) {
  return std::ranges::any_of(values, [&](const auto& value) { return value.contains(word); });
}

/// Gathers clauses into as few statements as their settings and a size allow.
class Batches {
 public:
  Batches(const Table& table, std::string_view verb, std::string_view separator, std::size_t size)
      : start_(std::format("ALTER TABLE {} {}", identifier(table.name), verb)),
        separator_(separator),
        size_(size) {}

  void add(const std::string& clause, const std::vector<Setting>& settings) {
    auto batch = std::ranges::find_if(batches_, [&](const auto& open) {
      return open.second < size_ && open.first.settings == settings;
    });
    if (batch == batches_.end()) {
      batch = batches_.insert(batch, {Statement{.text = start_, .settings = settings}, 0});
    }
    batch->first.text += std::format("{}\n  {}", batch->second == 0 ? "" : separator_, clause);
    ++batch->second;
  }

  Statements statements() && {
    return batches_ | std::views::keys | std::views::as_rvalue | std::ranges::to<Statements>();
  }

 private:
  std::string start_;
  std::string_view separator_;
  std::size_t size_;
  std::vector<std::pair<Statement, std::size_t>> batches_;
};

Statement on_partition(const Table& table, const PartitionSpec& spec, std::string_view clause) {
  return {.text = std::format("ALTER TABLE {} {} {}", identifier(table.name), spec.text, clause),
          .settings = spec.settings,
          .database = table.name.database};
}

Statements drops_of(const Table& table, std::span<const PartitionValues> partitions) {
  Batches batches(table, "DROP IF EXISTS", ",", kDropsPerStatement);
  for (const PartitionValues& values : partitions) {
    const bool has_null = std::ranges::contains(values, kDefaultPartition);
    batches.add(drop_spec(table, values),
                has_null ? std::vector{kUsualDefault} : std::vector<Setting>());
  }
  return std::move(batches).statements();
}

bool is_string(const Column& key) { return same_type(key.type, "string"); }

/// Whether `value` may be another spelling of `spare`: "-0128", "-128.00".
bool may_equal(std::string_view value, std::string_view spare) {
  const auto significant = [](std::string_view spelling) {
    std::string digits;
    std::ranges::copy_if(spelling, std::back_inserter(digits),
                         [](char c) { return c >= '1' && c <= '9'; });
    return digits;
  };
  return value.starts_with('-') == spare.starts_with('-') &&
         significant(value) == significant(spare);
}

/// The `nth` of a few unlikely values that DROP can name under this key. Nullopt if there are none.
std::optional<std::string> spare_value(const Column& key, int nth) {
  const HiveType type = HiveType::parse(key.type).value_or(HiveType());
  const std::vector<int>& size = type.parameters;
  const std::string number = std::to_string(nth - 128);
  if (type.name == "string") {
    return "metasync" + number;
  }
  if (type.name == "date" || type.name == "timestamp") {
    return std::format("1970-01-{:02}{}", nth + 2, type.name == "date" ? "" : " 01:02:03.125");
  }
  if (type.name == "float" || type.name == "double") {
    return number + ".125";
  }
  const bool has_room = (type.name == "decimal" && (size.size() < 2 || size[0] - size[1] >= 3)) ||
                        (type.name == "varchar" && survives_conversion(key, number));
  return is_integer(key) || has_room ? std::optional(number) : std::nullopt;
}

/// DROP converts a value to its key's type before it compares. Asked for "03", Hive 2 and 3 drop
/// both "3" and "03", and Hive 4 drops "3" alone. So a partition that DROP can't single out is
/// first given a value that it can. Renaming moves no file of an external table.
class TypedDrops {
 public:
  TypedDrops(const Table& table, const DropContext& context)
      : table_(table), listed_(context.list()), may_be_hive2_(context.may_be_hive2()) {
    std::ranges::sort(listed_);
    for (const PartitionValues& values : listed_) {
      has_null_ = has_null_ || std::ranges::contains(values, kDefaultPartition);
      if (const auto seen = converted(values)) {
        ++alike_[*seen];
      } else {
        is_unsure_ = true;
      }
    }
    stand_in_ = find_stand_in();
  }

  [[nodiscard]] Statements statements(std::span<const PartitionValues> partitions) const {
    std::vector<PartitionValues> direct;
    Statements indirect;
    for (const PartitionValues& values : partitions) {
      if (!std::ranges::binary_search(listed_, values)) {
        continue;
      }
      if (!is_unsure_ && converted(values) == values && alike_.at(values) == 1) {
        direct.push_back(values);
      } else {
        indirect.append_range(rename_and_drop(values));
      }
    }
    Statements statements = drops_by_keys(table_, direct);
    statements.append_range(indirect);
    return statements;
  }

 private:
  [[nodiscard]] Statements drops_by_keys(const Table& table,
                                         std::span<const PartitionValues> partitions) const {
    Statements statements = drops_of(table, partitions);
    if (std::ranges::all_of(table.partition_keys, is_string)) {
      return statements;
    }
    for (Statement& statement : statements) {
      // Under another name, a null partition would be one that fails to convert.
      if (has_null_) {
        statement.settings.push_back(kUsualDefault);
      }
      if (may_be_hive2_) {
        statement.settings.push_back(kNoDirectSql);
      }
    }
    return statements;
  }

  /// The values as DROP sees them. Nullopt if we can't tell, so that they may pass for any others.
  [[nodiscard]] std::optional<PartitionValues> converted(PartitionValues values) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Column& key = table_.partition_keys.at(i);
      std::string& value = values[i];
      if (const auto number = text::to_integer(value); number && is_integer(key)) {
        value = std::to_string(*number);
      }
      // To Hive 2, any text is true.
      const bool is_boolean =
          same_type(key.type, "boolean") && (value == "true" || value == "false");
      if (value != kDefaultPartition && !survives_conversion(key, value) &&
          (!is_boolean || may_be_hive2_)) {
        return std::nullopt;
      }
    }
    return values;
  }

  /// A key's position, and a value that no partition has under it. A string key serves best, as
  /// Hive 2 refuses a DROP by a key under which any value fails to convert.
  [[nodiscard]] std::optional<std::pair<std::size_t, std::string>> find_stand_in() const {
    constexpr int kSpares = 20;
    const std::vector<Column>& keys = table_.partition_keys;
    const auto first =
        static_cast<std::size_t>(std::ranges::find_if(keys, is_string) - keys.begin());
    for (std::size_t turn = 0; turn < keys.size(); ++turn) {
      const std::size_t index = (first + turn) % keys.size();
      for (int nth = 0; nth < kSpares; ++nth) {
        const std::optional<std::string> spare = spare_value(keys[index], nth);
        if (spare && std::ranges::none_of(listed_, [&](const PartitionValues& values) {
              return may_equal(values.at(index), *spare);
            })) {
          return std::pair(index, *spare);
        }
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] Statements rename_and_drop(const PartitionValues& values) const {
    const auto& spare = stand_in_;
    PartitionValues renamed = values;
    if (spare) {
      renamed.at(spare->first) = spare->second;
    }
    const auto from = raw_spec(table_, values);
    const auto to = raw_spec(table_, renamed);
    if (!spare || !from || !to) {
      refuse(table_.name, std::format("drop the partition {:?} and no other, since DROP converts "
                                      "each value to its key's type",
                                      partition_name(table_.partition_keys, values)));
    }
    Statements statements{on_partition(table_, *from, "RENAME TO " + to->text)};
    if (mentions(renamed, kDefaultPartition)) {
      statements.front().settings.push_back(kOtherDefault);
    }
    // By that key alone, so that no other value is converted.
    const Table by_one_key{.name = table_.name,
                           .partition_keys = {table_.partition_keys[spare->first]}};
    statements.append_range(drops_by_keys(by_one_key, std::array{PartitionValues{spare->second}}));
    return statements;
  }

  const Table& table_;
  std::vector<PartitionValues> listed_;
  bool may_be_hive2_;
  std::map<PartitionValues, std::size_t> alike_;  // How many partitions convert to each.
  std::optional<std::pair<std::size_t, std::string>> stand_in_;
  bool has_null_ = false;
  bool is_unsure_ = false;  // Of what some partition converts to.
};

}  // namespace

Statements add_partitions(const Table& table, std::span<const Partition> partitions) {
  Batches batches(table, "ADD IF NOT EXISTS", "", kAddsPerStatement);
  for (const Partition& partition : partitions) {
    const PartitionValues values = stored_values(partition.values);
    for (const std::string_view word : kReserved) {
      if (mentions(values, word)) {
        refuse(table.name, std::format("add the partition {:?}, since Hive reserves {:?}",
                                       partition_name(table.partition_keys, values), word));
      }
    }
    PartitionSpec spec = spec_of(table, values);
    if (mentions(values, kDefaultPartition)) {
      spec.settings.push_back(kOtherDefault);
    }
    batches.add(spec.text + " LOCATION " + literal(partition_location(table, partition.path)),
                spec.settings);
  }
  return std::move(batches).statements();
}

Statements touch_partitions(const Table& table, std::span<const Partition> partitions) {
  Batches batches(table, "TOUCH", "", kAddsPerStatement);
  for (const Partition& partition : partitions) {
    const PartitionSpec spec = spec_of(table, stored_values(partition.values));
    batches.add(spec.text, spec.settings);
  }
  return std::move(batches).statements();
}

// Reads don't show the SerDe's parameters, so they go first: what follows marks the update undone.
Statements update_partition(const Table& table, const Partition& current, std::string_view path) {
  const PartitionSpec spec = spec_of(table, current.values);
  Statements statements;
  const auto add = [&](const std::string& clause) {
    statements.push_back(on_partition(table, spec, clause));
  };
  if (!table.serde_parameters.empty()) {
    add("SET SERDEPROPERTIES " + property_list(table.serde_parameters));
  }
  if (current.stale) {
    add(set_formats(table.formats));
    add("REPLACE COLUMNS " + column_list(table.columns));
    statements.back().settings.push_back(kAnyColumnChange);
  }
  if (const std::string location = partition_location(table, path);
      partition_path(table, location) != current.path) {
    add(set_location(table.name, location));
  }
  return statements;
}

Statements drop_partitions(const Table& table, std::span<const Partition> partitions,
                           const DropContext& context) {
  std::vector<PartitionValues> values;
  for (const Partition& partition : partitions) {
    values.push_back(stored_values(partition.values));
  }
  return std::ranges::all_of(table.partition_keys, is_string)
             ? drops_of(table, values)
             : TypedDrops(table, context).statements(values);
}

}  // namespace metasync::catalog::hiveql
