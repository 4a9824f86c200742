#include "metasync/catalog/partitions.h"

#include <algorithm>

#include "metasync/catalog/hive_type.h"
#include "metasync/location.h"
#include "metasync/text.h"

namespace metasync::catalog {
namespace {

void append_escaped(std::string& name, std::string_view text) {
  constexpr std::string_view kReserved = "\"#%'*/:=?[\\]^{\x7F";
  constexpr std::string_view kHexDigits = "0123456789ABCDEF";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || kReserved.contains(c)) {
      name.append({'%', kHexDigits[byte / 16], kHexDigits[byte % 16]});
    } else {
      name += c;
    }
  }
}

/// Whether Location would surely leave this relative path as it is.
bool is_tidy(std::string_view path) {
  return !path.empty() && is_relative(path) && !path.starts_with('.') && !path.ends_with('/') &&
         !path.contains("//") && !path.contains("/.");
}

}  // namespace

std::string partition_name(std::span<const Column> keys, const PartitionValues& values) {
  std::string name;
  for (std::size_t i = 0; i < std::min(keys.size(), values.size()); ++i) {
    if (i > 0) {
      name += '/';
    }
    append_escaped(name, text::lower(keys[i].name));
    name += '=';
    append_escaped(name, values[i].empty() ? kDefaultPartition : std::string_view(values[i]));
  }
  return name;
}

PartitionValues partition_values(std::string_view name) {
  PartitionValues values;
  if (!name.empty()) {
    for (const std::string_view pair : text::split(name, '/')) {
      values.push_back(text::percent_decode(pair.substr(pair.find('=') + 1)));
    }
  }
  return values;
}

PartitionValues stored_values(PartitionValues values) {
  std::ranges::replace(values, std::string_view(), kDefaultPartition);
  return values;
}

bool is_relative(std::string_view path) {
  const std::size_t slash = path.find('/');
  if (slash == std::string_view::npos) {
    return true;
  }
  const std::string_view first = path.substr(0, slash);
  constexpr std::string_view kSchemeCharacters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.";
  const bool scheme = first.size() > 1 && first.ends_with(':') &&
                      first.find_first_not_of(kSchemeCharacters) == first.size() - 1;
  return !first.empty() && !scheme;
}

std::string partition_location(const Table& table, std::string_view path) {
  return is_relative(path) ? join_path(table.location, path) : std::string(path);
}

std::string partition_path(const Table& table, std::string_view location) {
  // Nearly every location is the table's own text and more, so it needs no parsing.
  if (!table.location.empty() && location.starts_with(table.location)) {
    const std::string_view rest = location.substr(table.location.size());
    if (rest.starts_with('/') && is_tidy(rest.substr(1))) {
      return std::string(rest.substr(1));
    }
  }
  // A partition with no location is not in the working directory.
  const Location folder(location.empty() ? "/" : location);
  if (!table.location.empty()) {
    if (auto path = Location(table.location).path_to(folder); path && is_relative(*path)) {
      return std::move(*path);
    }
  }
  return folder.text();
}

bool is_stale(const Table& table, std::span<const Column> columns, const Formats& formats) {
  return formats != table.formats ||
         !std::ranges::equal(columns, table.columns, [](const Column& a, const Column& b) {
           return text::equal_ignoring_case(a.name, b.name) && same_type(a.type, b.type);
         });
}

}  // namespace metasync::catalog
