#include "yaml_tree.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <sstream>
#include <utility>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "file.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::config {
namespace {

using NodePtr = std::shared_ptr<const YamlNode>;
using Type = YamlNode::Type;

constexpr std::size_t kMaxWeight = std::size_t{8} << 20U;
constexpr std::size_t kNodeWeight = 32;

[[noreturn]] void fail(const std::string& path, int line, std::string_view cause) {
  throw ConfigError(std::format("{}:{}: {}", path, line, cause));
}

[[noreturn]] void too_deep(const std::string& path, int line) {
  fail(path, line, std::format("values are nested more than {} deep.", kMaxNesting));
}

/// Builds the tree from the parser's events, and stops at the first one past a limit.
class Builder final : public YAML::EventHandler {
 public:
  explicit Builder(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] NodePtr root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // The parser never gets past a stray comma: it reports empty documents there without end.
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      fail(path_, mark.line + 1, "this is not valid YAML: there is a stray comma.");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    OnScalar(mark, "", anchor, "");
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    open({.text = value, .line = mark.line + 1}, anchor);
    close();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      fail(path_, mark.line + 1, "an alias is inside the value that it names.");
    }
    charge(found->second->weight, found->second->height, mark.line + 1);
    attach(found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open({.type = Type::list, .line = mark.line + 1}, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open({.type = Type::map, .line = mark.line + 1}, anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    NodePtr key;  // In a map, the key that awaits its value.
  };

  void charge(std::size_t weight, int height, int line) {
    weight_ += weight;
    if (weight_ > kMaxWeight) {
      fail(path_, line,
           std::format("with its aliases written out, the file holds more than {} MiB. Split it.",
                       kMaxWeight >> 20U));
    }
    if (static_cast<int>(open_.size()) + height > kMaxNesting) {
      too_deep(path_, line);
    }
  }

  void open(YamlNode node, YAML::anchor_t anchor) {
    node.weight = kNodeWeight + node.text.size();
    charge(node.weight, 0, node.line);
    open_.push_back({.node = std::move(node), .anchor = anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    std::ranges::stable_partition(done.node.children, &YamlNode::Child::merged);
    const NodePtr node = std::make_shared<YamlNode>(std::move(done.node));
    if (done.anchor != YAML::NullAnchor) {
      anchors_[done.anchor] = node;
    }
    attach(node);
  }

  void attach(const NodePtr& node) {
    if (open_.empty()) {
      if (!root_->is_null() && !node->is_null()) {
        fail(path_, node->line, "a second YAML document starts here. Use one, with `tables:`.");
      }
      root_ = node->is_null() ? root_ : node;
      return;
    }
    Open& parent = open_.back();
    parent.node.weight += node->weight;
    parent.node.height = std::max(parent.node.height, node->height + 1);
    if (parent.node.type == Type::list) {
      parent.node.children.push_back({.line = node->line, .node = node});
    } else if (!parent.key) {
      if (node->type != Type::scalar) {
        fail(path_, node->line, "a key must be plain text. Quote a value that starts with {.");
      }
      parent.key = node;
    } else if (const NodePtr key = std::exchange(parent.key, nullptr); key->text == "<<") {
      merge(parent.node, *node);
    } else {
      parent.node.children.push_back(
          {.key = std::string(text::trim(key->text)), .line = key->line, .node = node});
    }
  }

  /// Of several merged maps the first wins, so it is listed last.
  void merge(YamlNode& into, const YamlNode& from) const {
    if (from.type == Type::scalar) {
      fail(path_, from.line, "<< takes a map, or a list of maps.");
    }
    if (from.type == Type::list) {
      for (const YamlNode::Child& child : std::views::reverse(from.children)) {
        merge(into, *child.node);
      }
      return;
    }
    for (const YamlNode::Child& child : from.children) {
      into.children.emplace_back(child).merged = true;
    }
  }

  std::string path_;
  NodePtr root_ = std::make_shared<YamlNode>();
  std::vector<Open> open_;
  std::map<YAML::anchor_t, NodePtr> anchors_;
  std::size_t weight_ = 0;
  int document_start_ = -1;
};

/// The parser scans ahead over open brackets before it reports any, at great cost in memory.
/// This count takes in the brackets in strings and comments, so it allows far more than the limit.
void check_brackets(std::string_view text, const std::string& path) {
  constexpr int kMostOpen = 10'000;
  int open = 0;
  int line = 1;
  for (const char c : text) {
    line += c == '\n' ? 1 : 0;
    open += c == '[' || c == '{' ? 1 : 0;
    open -= open > 0 && (c == ']' || c == '}') ? 1 : 0;
    if (open > kMostOpen) {
      too_deep(path, line);
    }
  }
}

/// Text pasted from a web page or a chat has no-break spaces where YAML needs plain ones.
std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view kNoBreak = "\u00A0";
  std::string result;
  bool structural = true;
  while (!text.empty()) {
    const bool replace = structural && text.starts_with(kNoBreak);
    const char c = replace ? ' ' : text.front();
    structural = c == '\n' || c == ':' || (structural && (c == ' ' || c == '-'));
    result += c;
    text.remove_prefix(replace ? kNoBreak.size() : 1);
  }
  return result;
}

std::string explain(const YAML::Exception& error, std::string_view text) {
  for (int line = 0; line < error.mark.line && text.contains('\n'); ++line) {
    text.remove_prefix(text.find('\n') + 1);
  }
  if (text.substr(0, text.find_first_not_of(" \t")).contains('\t')) {
    return "the line is indented with a tab. Use spaces.";
  }
  if (text.starts_with("```")) {
    return "the line is a Markdown fence. Remove it.";
  }
  // After a colon the parser quotes the text, which may be a password.
  return error.msg.substr(0, error.msg.find(':')) +
         ". Check the indentation, and quote odd values.";
}

}  // namespace

std::shared_ptr<const YamlNode> parse_yaml(const std::string& text, const std::string& path) {
  check_brackets(text, path);
  std::istringstream input(with_plain_spaces(text));
  Builder builder(path);
  try {
    YAML::Parser parser(input);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    fail(path, error.mark.line + 1, "this is not valid YAML: " + explain(error, text));
  }
  return builder.root();
}

}  // namespace metasync::config
