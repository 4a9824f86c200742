#include "core/metastore.h"

#include <algorithm>
#include <array>
#include <format>
#include <set>
#include <utility>

#include "metasync/catalog/entry.h"
#include "metasync/catalog/hive_type.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::catalog {

void check_database_parameter(std::string_view database, std::string_view key,
                              std::string_view value) {
  constexpr std::size_t kLongestKey = 180;
  constexpr std::size_t kLongestValue = 4000;
  const auto fits = [](std::string_view given, std::size_t limit) {
    return text::is_utf8(given) && !given.contains('\0') && text::utf16_length(given) <= limit;
  };
  if (key.empty() || !fits(key, kLongestKey) || !fits(value, kLongestValue)) {
    throw CatalogRefusal(std::format(
        "The database {:?} can't hold the parameter {:?}: a name takes 1 to {} characters of UTF-8 "
        "with no NUL, and a value up to {}.",
        database, text::utf16_prefix(key, kLongestKey), kLongestKey, kLongestValue));
  }
}

Properties without_empty(Properties parameters) {
  std::erase_if(parameters, [](const auto& pair) { return pair.second.empty(); });
  return parameters;
}

bool put_parameter(Properties& parameters, const std::string& key, const std::string& value) {
  return value.empty() ? parameters.erase(key) > 0 : std::exchange(parameters[key], value) != value;
}

std::unique_lock<std::mutex> lock_database(std::string_view database) {
  static std::array<std::mutex, 64> mutexes;
  return std::unique_lock(mutexes.at(std::hash<std::string_view>()(database) % mutexes.size()));
}

void throw_database_gone(std::string_view database) {
  throw CatalogConflict(std::format("The catalog has no database {:?}.", database));
}

std::vector<Grant> missing_grants(std::span<const Grant> held, std::span<const Grant> wanted) {
  std::set<std::array<std::string, 4>> seen;
  const auto is_new = [&](const Grant& grant) {
    return seen
        .insert({grant.principal, grant.principal_type, text::upper(grant.privilege), grant.column})
        .second;
  };
  std::ranges::for_each(held, is_new);
  std::vector<Grant> missing;
  std::ranges::copy_if(wanted, std::back_inserter(missing), is_new);
  return missing;
}

bool is_read_by_name(const Table& table) {
  const auto asks_for_positions = [](const Properties& parameters) {
    const auto found = parameters.find("parquet.column.index.access");
    return found != parameters.end() && text::equal_ignoring_case(found->second, "true");
  };
  return is_delta_entry(table) ||
         (table.formats.serde.ends_with(".ParquetHiveSerDe") &&
          !asks_for_positions(table.parameters) && !asks_for_positions(table.serde_parameters));
}

TypeCheck after_lifting(TypeCheck of_server, const Table& table) {
  return of_server == TypeCheck::by_position_of_scalars && is_read_by_name(table) ? TypeCheck::none
                                                                                  : of_server;
}

bool fails_check(const Table& before, const Table& after) {
  return !incompatible_by_position(before.columns, after.columns, TypeCheck::by_position_of_scalars)
              .empty();
}

}  // namespace metasync::catalog
