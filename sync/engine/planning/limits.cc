#include "engine/planning/limits.h"

#include <algorithm>
#include <format>
#include <map>

#include "metasync/catalog/checks.h"
#include "metasync/errors.h"
#include "metasync/source/hive_types.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

constexpr int kMaxDecimalDigits = 38;
constexpr std::size_t kShownName = 60;

std::string twins_refusal(std::string_view first, std::string_view second) {
  return std::format(
      "Columns {:?} and {:?} have one name to the catalog, which ignores letter case. Rename one "
      "in the lake.",
      first, second);
}

/// Why no catalog can hold the field at `path`, or "".
std::string field_refusal(const lake::Field& field, const std::string& path) {
  if (field.precision > kMaxDecimalDigits) {
    return std::format(
        "Column {:?} is a decimal of {} digits, and Hive takes {}. Change its type in the lake.",
        path, field.precision, kMaxDecimalDigits);
  }
  std::map<std::string, std::string_view> seen;
  for (const lake::Field& child : field.children) {
    const std::string own = child.name.empty() ? path : path + "." + child.name;
    const auto [twin, is_new] =
        seen.emplace(text::lower(source::nested_name(child.name)), child.name);
    if (std::string refusal = !is_new && !child.name.empty() ? twins_refusal(twin->second, own)
                                                             : field_refusal(child, own);
        !refusal.empty()) {
      return refusal;
    }
  }
  return "";
}

/// Makes one of the back ends' own checks, and gives its objection or "".
std::string objection_of(const std::function<void()>& check, std::string_view remedy = "") {
  try {
    check();
    return "";
  } catch (const CatalogRefusal& refusal) {
    return std::format("{}{}", refusal.what(), remedy);
  }
}

}  // namespace

std::set<std::string> unfit_fields(const lake::Schema& fields, const catalog::Limits& limits,
                                   std::vector<std::string>& refusals) {
  std::map<std::string, std::string> seen;
  std::set<std::string> unfit;
  for (const lake::Field& field : fields) {
    const auto [twin, is_new] = seen.emplace(text::lower(field.name), field.name);
    std::string refusal =
        is_new ? field_refusal(field, field.name) : twins_refusal(twin->second, field.name);
    if (text::utf16_length(field.name) > limits.column_name) {
      refusal = std::format(
          "The column name {:?}... is over the limit of {} characters. Rename it in the lake.",
          text::utf16_prefix(field.name, kShownName), limits.column_name);
    }
    if (!refusal.empty()) {
      unfit.insert(field.name);
      refusals.push_back(std::move(refusal));
    }
  }
  return unfit;
}

void check_entry_limits(const Observed& observed, Plan& plan) {
  const catalog::Capabilities& capabilities = observed.capabilities;
  const catalog::Limits& limits = capabilities.limits;
  const auto check_name = [&](std::string_view kind, std::string_view name) {
    std::string refusal = catalog::name_refusal(kind, name, limits.name, observed.allows_hyphens);
    // Hive's rules for names don't hold for a publisher.
    if (!refusal.empty() && !capabilities.publisher) {
      block(plan, std::move(refusal));
    }
  };
  if (plan.create_database) {
    check_name("database", plan.name.database);
  }
  if (plan.entry == EntryChange::create) {
    check_name("table", plan.name.table);
  }
  if (plan.is_blocked) {
    return;
  }
  catalog::Table before = plan.before.value_or(catalog::Table());
  before.name = plan.name;  // The applier sees to the renaming of a replacement.
  if (std::string objection =
          objection_of([&] { catalog::check_alteration(before, plan.after, limits); },
                       " Change it in the lake or in the settings.");
      !objection.empty()) {
    block(plan, std::move(objection));
  } else if (plan.entry != EntryChange::none && capabilities.check_entry != nullptr) {
    const bool alters = plan.entry == EntryChange::alter;
    const auto objection_to = [&](const catalog::Table& after) {
      return objection_of([&] { capabilities.check_entry(alters ? &before : nullptr, after); });
    };
    if (objection = objection_to(plan.after); !objection.empty()) {
      plan.refusals.push_back(std::move(objection));
      // When only the change of columns is refused, the sync goes on without it.
      catalog::Table rest = plan.after;
      rest.columns = before.columns;
      plan.is_blocked = !alters || !objection_to(rest).empty();
    }
  }
  if (plan.after.columns.empty()) {
    block(plan, "The table has no column but its partition keys. Leave out --omit-metafields.");
  }
}

void check_drops(const catalog::Capabilities& capabilities, Plan& plan) {
  const bool recreates = plan.entry == EntryChange::recreate;
  if (capabilities.check_drop == nullptr || (!recreates && plan.partitions.drop.empty())) {
    return;
  }
  if (std::string objection = objection_of([&] {
        capabilities.check_drop(plan.before.value(), recreates ? "the table" : "its partitions");
      });
      !objection.empty()) {
    plan.refusals.push_back(std::move(objection));
    plan.is_blocked |= recreates;
  }
}

std::string partition_refusal(const catalog::Table& entry, const catalog::Partition& partition,
                              const catalog::Capabilities& capabilities) {
  const std::span one(&partition, 1);
  const std::string objection = objection_of(
      [&] { catalog::check_partitions(entry, one, capabilities.limits); },
      " Rewrite the partition, or take other values from its path with --partition-pattern.");
  return objection.empty() && capabilities.check_new_partitions != nullptr
             ? objection_of([&] { capabilities.check_new_partitions(entry, one); })
             : objection;
}

}  // namespace metasync::engine
