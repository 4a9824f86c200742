#include "sql/thrift_json.h"

#include <format>

#include <nlohmann/json.hpp>

#include "metasync/text.h"

namespace metasync::catalog::sql::thrift_json {

std::string ascii_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true,
                                   nlohmann::json::error_handler_t::replace);
}

Typed text(std::optional<std::string_view> value) {
  constexpr auto kReplace = nlohmann::json::error_handler_t::replace;
  return {"str", value ? nlohmann::json(*value).dump(-1, ' ', false, kReplace) : ""};
}

Typed i32(std::int64_t value) { return {"i32", std::to_string(value)}; }

Typed i64(std::int64_t value) { return {"i64", std::to_string(value)}; }

Typed boolean(bool value) { return {"tf", value ? "1" : "0"}; }

Typed list(std::string_view type, std::span<const std::string> items) {
  return {"lst", std::format(R"(["{}",{}{}{}])", type, items.size(), items.empty() ? "" : ",",
                             metasync::text::join(items, ","))};
}

Typed map(std::span<const std::string> pairs, std::string_view key_type) {
  return {"map", std::format(R"(["{}","str",{},{{{}}}])", key_type, pairs.size(),
                             metasync::text::join(pairs, ","))};
}

Typed record(std::initializer_list<Field> fields) {
  std::string json = "{";
  for (const auto& [id, value] : fields) {
    if (!value.json.empty()) {
      json += std::format(R"({}"{}":{{"{}":)", json.size() > 1 ? "," : "", id, value.type);
      json.append(value.json).push_back('}');
    }
  }
  return {"rec", std::move(json) + "}"};
}

}  // namespace metasync::catalog::sql::thrift_json
