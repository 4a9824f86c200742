#include "report/plan_diff.h"

#include <ranges>
#include <set>

#include "metasync/safe_text.h"
#include "metasync/text.h"

namespace metasync::report {
namespace {

using catalog::Properties;
using Differences = std::vector<Difference>;

constexpr std::string_view kSparkSchema = "spark.sql.sources.schema";

std::optional<std::string> find(const Properties& properties, std::string_view key) {
  const auto found = properties.find(key);
  return found == properties.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

void compare(Differences& differences, Difference difference) {
  if (difference.before == difference.after) {
    return;
  }
  for (std::optional<std::string>* value : {&difference.before, &difference.after}) {
    if (*value) {
      *value = redact_parameter(difference.name, **value);
    }
  }
  difference.name = redact(difference.name);
  differences.push_back(std::move(difference));
}

void compare(Differences& differences, const std::string& part, const Properties& before,
             const Properties& after) {
  auto keys = before | std::views::keys | std::ranges::to<std::set>();
  keys.insert_range(after | std::views::keys);
  for (const std::string& key : keys) {
    compare(differences, {part, key, find(before, key), find(after, key)});
  }
}

/// Takes the parts of Spark's schema out of `parameters`.
Properties take_spark_schema(Properties& parameters) {
  Properties taken;
  for (auto at = parameters.lower_bound(kSparkSchema);
       at != parameters.end() && at->first.starts_with(kSparkSchema);) {
    taken.insert(parameters.extract(at++));
  }
  return taken;
}

std::optional<std::string> summary(const Properties& spark_schema) {
  std::size_t length = 0;
  for (const auto& [key, value] : spark_schema) {
    length += key == kSparkSchema || key.contains(".part.") ? text::utf16_length(value) : 0;
  }
  return spark_schema.empty() ? std::nullopt : std::optional(text::count_of(length, "character"));
}

void compare_parameters(Differences& differences, Properties before, Properties after) {
  for (Properties* side : {&before, &after}) {
    std::erase_if(*side, [](const auto& entry) { return entry.first.starts_with("metasync."); });
  }
  const Properties spark_before = take_spark_schema(before);
  const Properties spark_after = take_spark_schema(after);
  compare(differences, "property", before, after);
  if (spark_before != spark_after) {
    differences.push_back(
        {"property", "Spark's schema", summary(spark_before), summary(spark_after)});
  }
}

}  // namespace

std::vector<Difference> entry_differences(const engine::Plan& plan) {
  const catalog::Table none;
  const catalog::Table& before = plan.before ? *plan.before : none;
  const catalog::Table& after = plan.after;
  Differences differences;
  if (plan.entry != engine::EntryChange::none) {
    const auto field = [&](const char* part, const char* name, const std::string& was,
                           const std::string& will_be) {
      compare(differences, {part, name, unless_empty(was), unless_empty(will_be)});
    };
    field("location", "", before.location, after.location);
    field("format", "input", before.formats.input, after.formats.input);
    field("format", "output", before.formats.output, after.formats.output);
    field("format", "serde", before.formats.serde, after.formats.serde);
    compare(differences, "serde", before.serde_parameters, after.serde_parameters);
    compare_parameters(differences, before.parameters, after.parameters);
  }
  for (const auto& [key, value] : plan.final_parameters) {
    compare(differences, {"property", key, find(before.parameters, key), unless_empty(value)});
  }
  return differences;
}

std::string counts_text(const engine::Counts& counts) {
  std::vector<std::string> parts;
  const auto add = [&](std::size_t count, std::string_view noun, std::string_view verb) {
    if (count > 0) {
      parts.push_back(std::format("{} {}", text::count_of(count, noun), verb));
    }
  };
  add(counts.columns_added, "column", "added");
  add(counts.partitions_added, "partition", "added");
  add(counts.partitions_updated, "partition", "updated");
  add(counts.partitions_dropped, "partition", "dropped");
  return text::join(parts, ", ");
}

}  // namespace metasync::report
