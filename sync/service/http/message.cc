#include "service/http/message.h"

#include <algorithm>
#include <format>

#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::service {

std::optional<std::string> Request::parameter(std::string_view name) const {
  std::optional<std::string> found;
  for (const std::string_view pair : text::split(query, '&')) {
    if (pair.substr(0, pair.find('=')) == name) {
      std::string value(pair.substr(std::min(name.size() + 1, pair.size())));
      std::ranges::replace(value, '+', ' ');
      found = text::percent_decode(value);
    }
  }
  return found;
}

void Request::expect_only(std::initializer_list<std::string_view> names) const {
  for (const std::string_view pair : text::split(query, '&')) {
    if (const std::string_view name = pair.substr(0, pair.find('='));
        !name.empty() && !std::ranges::contains(names, name)) {
      throw ConfigError(std::format("This route has no parameter {:?}. See /openapi.yaml.", name));
    }
  }
}

}  // namespace metasync::service
