#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace metasync::config {

/// A YAML value, with aliases and merge keys resolved. Null is an empty scalar.
struct YamlNode {
  enum class Type : std::uint8_t { scalar, list, map };

  struct Child {
    std::string key;  // Trimmed. Empty in a list.
    int line = 0;
    std::shared_ptr<const YamlNode> node;
    bool merged = false;  // It came by "<<", so the map's own keys beat it. These are listed first.
  };

  Type type = Type::scalar;
  std::string text;
  std::vector<Child> children;
  int line = 1;
  /// Its size and depth with every alias written out.
  std::size_t weight = 0;
  int height = 0;

  [[nodiscard]] bool is_null() const { return type == Type::scalar && text.empty(); }
};

/// The one document in `text`. Throws ConfigError, naming `path` and the line, if it is malformed
/// or past the limits on nesting and expanded size. No message quotes the text.
[[nodiscard]] std::shared_ptr<const YamlNode> parse_yaml(const std::string& text,
                                                         const std::string& path);

}  // namespace metasync::config
