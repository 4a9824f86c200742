#include "engine/planning/types.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <utility>

#include "metasync/source/hive_types.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using catalog::HiveType;

/// The integers come first, the narrowest foremost.
constexpr std::array<std::string_view, 6> kNumbers{"tinyint", "smallint", "int",
                                                   "bigint",  "float",    "double"};
constexpr std::size_t kIntegerTypes = 4;

std::size_t rank_of(const HiveType& type) {
  return static_cast<std::size_t>(std::ranges::find(kNumbers, type.name) - kNumbers.begin());
}

int scale_of(const HiveType& decimal) {
  return decimal.parameters.size() > 1 ? decimal.parameters[1] : 0;
}

int whole_digits_of(const HiveType& decimal) {
  constexpr int kDefaultPrecision = 10;
  return (decimal.parameters.empty() ? kDefaultPrecision : decimal.parameters[0]) -
         scale_of(decimal);
}

bool is_time(const HiveType& type) { return type.name == "timestamp" || type.name == "bigint"; }

/// Whether an engine may have declared this for a field that Avro can only call int or string.
bool is_finer_than_avro(const HiveType& type) {
  return type.name == "tinyint" || type.name == "smallint" || type.name == "char" ||
         type.name == "varchar";
}

const HiveType* find_field(const HiveType& type, const lake::Field& field) {
  const auto found = std::ranges::find_if(type.children, [&](const HiveType& child) {
    return text::equal_ignoring_case(child.field, field.name) ||
           text::equal_ignoring_case(child.field, source::nested_name(field.name));
  });
  return found == type.children.end() ? nullptr : &*found;
}

/// The part of `have` that stands for the child at `index`, or null.
const HiveType* counterpart(const HiveType& have, const lake::Field& field, std::size_t index) {
  if (field.kind == lake::Kind::record) {
    return have.name == "struct" ? find_field(have, field.children[index]) : nullptr;
  }
  return have.name != "struct" && have.children.size() == field.children.size()
             ? &have.children[index]
             : nullptr;
}

class TypeMerger {
 public:
  explicit TypeMerger(bool keeps_times) : keeps_times_(keeps_times) {}

  /// `want` starts as the type of `field`.
  void merge(const HiveType& have, const lake::Field& field, HiveType& want) {
    if ((is_time(have) && is_time(want) && keeps_times_) ||
        (field.kind == lake::Kind::uuid && have.name == "string")) {
      want.name = have.name;
    } else if (have.name == want.name && !want.children.empty()) {
      merge_children(have, field, want);
    } else if (!catalog::same_type(have.text(), want.text())) {
      change.old_type_serves = false;
    }
  }

  TypeChange change;

 private:
  void merge_children(const HiveType& have, const lake::Field& field, HiveType& want) {
    std::set<const HiveType*> matched;
    for (std::size_t i = 0; i < want.children.size(); ++i) {
      HiveType& child = want.children[i];
      const HiveType* old = counterpart(have, field, i);
      if (old == nullptr) {
        change.old_type_serves = false;
        continue;
      }
      matched.insert(old);
      child.field = old->field;
      // Hive 2 refuses any change inside a column, so a type stays that only Avro can't tell apart.
      if (is_finer_than_avro(*old) && !field.children[i].is_exact &&
          child.name == (old->name.ends_with("int") ? "int" : "string")) {
        child.name = old->name;
        child.parameters = old->parameters;
      } else {
        merge(*old, field.children[i], child);
      }
    }
    for (const HiveType& old : have.children) {
      if (have.name == "struct" && !matched.contains(&old)) {
        change.removed_fields.push_back(old.field);
      }
    }
  }

  bool keeps_times_;
};

/// In `shape`, "9" stands for a digit.
bool has_shape(std::string_view value, std::string_view shape) {
  return std::ranges::equal(value, shape, [](char c, char expected) {
    return expected == '9' ? c >= '0' && c <= '9' : c == expected;
  });
}

bool is_date(std::string_view value) {
  const auto part = [&](std::size_t at, std::size_t digits) {
    return static_cast<int>(text::to_integer(value.substr(at, digits)).value_or(0));
  };
  return has_shape(value, "9999-99-99") &&
         (std::chrono::year(part(0, 4)) / part(5, 2) / part(8, 2)).ok();
}

bool is_timestamp(std::string_view value) {
  const std::string_view whole = value.substr(0, value.find('.'));
  return has_shape(whole, "9999-99-99 99:99:99") && is_date(whole.substr(0, whole.find(' '))) &&
         (whole == value || text::is_digits(value.substr(whole.size() + 1)));
}

bool is_decimal(const HiveType& type, std::string_view value) {
  value.remove_prefix(value.starts_with('-') ? 1 : 0);
  const std::vector<std::string_view> parts = text::split(value, '.');
  return parts.size() <= 2 && std::ranges::all_of(parts, text::is_digits) &&
         (parts[0] == "0" || std::ssize(parts[0]) <= whole_digits_of(type)) &&
         (parts.size() == 1 || std::ssize(parts[1]) <= scale_of(type));
}

bool is_integer(std::size_t rank, std::string_view value) {
  const std::optional<std::int64_t> number = text::to_integer(value);
  const auto greatest = static_cast<std::int64_t>((std::uint64_t{1} << ((8U << rank) - 1)) - 1);
  return number && *number <= greatest && *number >= -greatest - 1;
}

bool is_float(std::string_view value) {
  double number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  return error == std::errc{} && end == value.data() + value.size();
}

}  // namespace

TypeChange change_type(const std::string& have, const lake::Field& field, TimestampRule rule) {
  HiveType want = source::to_hive_type(field, rule.as_timestamp);
  TypeMerger merger(rule.keeps_existing);
  merger.merge(HiveType::parse(have).value_or(HiveType()), field, want);
  merger.change.type = catalog::same_type(have, want.text()) ? have : text::lower(want.text());
  return std::move(merger.change);
}

void collect_timestamp_types(const HiveType& have, const lake::Field& field,
                             std::set<std::string>& types) {
  if (field.kind == lake::Kind::timestamp || field.kind == lake::Kind::local_timestamp) {
    types.insert(have.name);
  }
  for (std::size_t i = 0; i < field.children.size(); ++i) {
    if (const HiveType* old = counterpart(have, field, i)) {
      collect_timestamp_types(*old, field.children[i], types);
    }
  }
}

bool can_hold(const HiveType& type, std::string_view value) {
  if (type.name == "string" || value == catalog::kDefaultPartition) {
    return true;
  }
  if (const std::size_t rank = rank_of(type); rank < kNumbers.size()) {
    return rank < kIntegerTypes ? is_integer(rank, value) : is_float(value);
  }
  if (type.name == "varchar" || type.name == "char") {
    return !type.parameters.empty() &&
           std::cmp_less_equal(text::utf16_length(value), type.parameters[0]);
  }
  // Java spells a small decimal with an exponent.
  return (type.name == "boolean" && text::to_boolean(value)) ||
         (type.name == "date" && is_date(value)) ||
         (type.name == "timestamp" && is_timestamp(value)) ||
         (type.name == "decimal" &&
          (is_decimal(type, value) || (value.contains("E-") && is_float(value))));
}

}  // namespace metasync::engine
