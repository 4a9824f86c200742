#include "engine/planning/types.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <utility>

#include "metasync/engine/hive_types.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using catalog::HiveType;

/// Each is promoted to those after it, as in Avro.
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

bool widens(const HiveType& have, const HiveType& want) {
  if (want.name == "string") {
    return have.children.empty();
  }
  if (want.name == "decimal") {
    return have.name == "decimal"
               ? scale_of(want) >= scale_of(have) && whole_digits_of(want) >= whole_digits_of(have)
               : rank_of(have) < kNumbers.size();
  }
  if (want.name == "binary") {
    return have.name == "binary" || have.name == "string";
  }
  return have.name == want.name ||
         (rank_of(have) < rank_of(want) && rank_of(want) < kNumbers.size());
}

bool is_time(const HiveType& type) { return type.name == "timestamp" || type.name == "bigint"; }

const HiveType* find_field(const HiveType& type, std::string_view name) {
  const auto found = std::ranges::find_if(type.children, [&](const HiveType& child) {
    return text::equal_ignoring_case(child.field, name);
  });
  return found == type.children.end() ? nullptr : &*found;
}

void compare_nested(const HiveType& have, const lake::Field& field, HiveType& want, bool keep_times,
                    TypeChange& change);

/// `want` starts as the type of `field`.
void compare(const HiveType& have, const lake::Field& field, HiveType& want, bool keep_times,
             TypeChange& change) {
  if (is_time(have) && is_time(want)) {
    want.name = keep_times ? have.name : want.name;
  } else if (field.kind == lake::Kind::uuid && have.name == "string") {
    want.name = have.name;
  } else if (have.name == "struct" && want.name == "struct") {
    for (std::size_t i = 0; i < want.children.size(); ++i) {
      if (const HiveType* old = find_field(have, want.children[i].field)) {
        compare_nested(*old, field.children[i], want.children[i], keep_times, change);
      }
    }
    for (const HiveType& old : have.children) {
      if (find_field(want, old.field) == nullptr) {
        change.removed_fields.push_back(old.field);
      }
    }
  } else if (have.name == want.name && !have.children.empty() &&
             have.children.size() == want.children.size()) {
    for (std::size_t i = 0; i < have.children.size(); ++i) {
      compare_nested(have.children[i], field.children[i], want.children[i], keep_times, change);
    }
  } else if (!widens(have, want)) {
    change.narrowed = true;
  }
}

/// Hive 2 refuses any change inside a column, so there a type stays that only Avro can't tell
/// apart.
void compare_nested(const HiveType& have, const lake::Field& field, HiveType& want, bool keep_times,
                    TypeChange& change) {
  if (is_finer_than_avro(have) && want.name == (have.name.ends_with("int") ? "int" : "string")) {
    want.name = have.name;
    want.parameters = have.parameters;
  } else {
    compare(have, field, want, keep_times, change);
  }
}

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

TypeChange change_type(const std::string& have, const lake::Field& field,
                       std::optional<bool> support_timestamp) {
  HiveType want = to_hive_type(field, support_timestamp.value_or(false));
  TypeChange change;
  const std::optional<HiveType> parsed = HiveType::parse(have);
  if (parsed) {
    compare(*parsed, field, want, !support_timestamp.has_value(), change);
  }
  const bool same = catalog::same_type(have, want.text());
  change.narrowed |= !parsed && !same;
  change.type = same ? have : text::lower(want.text());
  return change;
}

bool is_finer_than_avro(const HiveType& type) {
  return type.name == "tinyint" || type.name == "smallint" || type.name == "char" ||
         type.name == "varchar";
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
  return (type.name == "boolean" && text::to_boolean(value)) ||
         (type.name == "date" && is_date(value)) ||
         (type.name == "timestamp" && is_timestamp(value)) ||
         (type.name == "decimal" && is_decimal(type, value));
}

}  // namespace metasync::engine
