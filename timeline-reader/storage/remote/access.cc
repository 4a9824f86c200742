#include "storage/remote/access.h"

#include <algorithm>
#include <format>

#include "metasync/errors.h"
#include "metasync/location.h"
#include "metasync/safe_text.h"
#include "metasync/system.h"
#include "metasync/text.h"

namespace metasync::lake {

std::optional<bool> SettingWithOrigin::boolean() const {
  const std::optional<bool> parsed = text::to_boolean(value);
  if (!parsed && !value.empty()) {
    throw ConfigError(std::format("{} takes true or false.", origin));
  }
  return parsed;
}

SettingWithOrigin first_of(std::initializer_list<SettingWithOrigin> candidates) {
  const auto* found = std::ranges::find_if(
      candidates, [](const SettingWithOrigin& given) { return !given.value.empty(); });
  return found == candidates.end() ? SettingWithOrigin() : *found;
}

SettingWithOrigin variable(const char* name) {
  return {std::string(text::trim(process_variable(name))), name};
}

SettingWithOrigin property(const HadoopProperties& hadoop, std::string_view name) {
  const auto found = hadoop.find(text::lower(name));
  if (found == hadoop.end()) {
    return {};
  }
  return {found->second.value, std::format("{} ({})", found->second.name, found->second.place)};
}

std::string name_node(const std::string& authority, const HadoopProperties& hadoop) {
  if (!authority.empty()) {
    return authority;
  }
  const Location fallback(
      first_of({property(hadoop, "fs.defaultFS"), property(hadoop, "fs.default.name")}).value);
  if (fallback.scheme() != "hdfs" || fallback.authority().empty()) {
    throw ConfigError(
        "The hdfs location names no name node, and fs.defaultFS is not HDFS. Write "
        "hdfs://HOST:PORT/PATH, or set HADOOP_CONF_DIR to the folder that holds core-site.xml.");
  }
  return fallback.authority();
}

Endpoint Endpoint::parse(const SettingWithOrigin& url, std::string_view usual_scheme) {
  Endpoint endpoint{std::string(usual_scheme), url.value};
  if (const std::size_t end = url.value.find("://"); end != std::string::npos) {
    endpoint = {text::lower(url.value.substr(0, end)), url.value.substr(end + 3)};
  }
  endpoint.rest.erase(endpoint.rest.find_last_not_of('/') + 1);
  // The value is not shown, as what is wrong with it may be a password.
  if ((endpoint.scheme != "http" && endpoint.scheme != "https") || endpoint.rest.empty() ||
      endpoint.rest.find_first_of("@? ") != std::string::npos) {
    throw ConfigError(std::format(
        "{} takes a URL such as https://host:9000, with no user or query.", url.origin));
  }
  return endpoint;
}

std::string Access::without_secrets(std::string text) const {
  constexpr std::string_view kMask = "***";
  for (const std::string& secret : secrets) {
    for (std::size_t at = 0; !secret.empty() && (at = text.find(secret, at)) != std::string::npos;
         at += kMask.size()) {
      text.replace(at, secret.size(), kMask);
    }
  }
  return redact(text);
}

}  // namespace metasync::lake
