#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "metasync/catalog/model.h"

/// Users' text as HiveQL.
namespace metasync::catalog::hiveql {

[[nodiscard]] std::string identifier(std::string_view name);
[[nodiscard]] std::string identifier(const TableName& name);

/// UTF-8 text as a string literal. It is printable ASCII and holds no `;`, `--`, `${` or inner
/// single quote, so it passes through Beeline and Hive's variable substitution unchanged.
[[nodiscard]] std::string literal(std::string_view text);

/// The text in quotes, for the places where Hive reads no escapes. Nullopt if it needs one.
[[nodiscard]] std::optional<std::string> raw_literal(std::string_view text);

/// The column's type, with the names of its fields quoted. Throws CatalogRefusal if it is no type.
[[nodiscard]] std::string type_of(const Column& column);

/// Whether Beeline would send this statement as it is. It knows nothing of backticks, and some
/// releases split at a semicolon or cut a comment even between quotes.
[[nodiscard]] bool suits_beeline(std::string_view statement);

}  // namespace metasync::catalog::hiveql
