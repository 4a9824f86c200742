#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metasync/lake/stores.h"

namespace metasync::lake {

/// A setting of a store, and where it was found.
struct SettingWithOrigin {
  std::string value;
  std::string origin;  // Such as "AWS_ENDPOINT_URL" or "fs.s3a.endpoint (core-site.xml:4)".

  explicit operator bool() const { return !value.empty(); }

  /// Throws ConfigError if it is given, and is neither true nor false.
  [[nodiscard]] std::optional<bool> boolean() const;
};

/// The first of these that is given.
[[nodiscard]] SettingWithOrigin first_of(std::initializer_list<SettingWithOrigin> candidates);

[[nodiscard]] SettingWithOrigin variable(const char* name);

[[nodiscard]] SettingWithOrigin property(const HadoopProperties& hadoop, std::string_view name);

/// The authority of an hdfs location, or else that of fs.defaultFS. Throws ConfigError.
[[nodiscard]] std::string name_node(const std::string& authority, const HadoopProperties& hadoop);

/// A server's URL.
struct Endpoint {
  std::string scheme;
  std::string rest;  // The host, and any port and path.

  /// A bare host gets `usual_scheme`. Throws ConfigError.
  [[nodiscard]] static Endpoint parse(const SettingWithOrigin& url, std::string_view usual_scheme);

  [[nodiscard]] std::string text() const { return scheme + "://" + rest; }
};

/// How a store is reached, for messages.
struct Access {
  std::string store;        // Such as: S3 bucket "pond" at http://minio:9000
  std::string credentials;  // Such as: the key in AWS_ACCESS_KEY_ID
  std::vector<std::string> secrets;

  /// A server or a library may quote what it was sent.
  [[nodiscard]] std::string without_secrets(std::string text) const;
};

}  // namespace metasync::lake
