// simdjson needs a whole file in memory, and Boost's and nlohmann's stream parsers can't be pulled
// from. Like simdjson's, this one checks only the brackets and quotes of what it skips.

#include <format>

#include "formats/document.h"
#include "metasync/lake/limits.h"
#include "metasync/text.h"

namespace metasync::lake {
namespace {

[[noreturn]] void fail(std::string_view why) { throw Malformed(std::format("bad JSON, {}", why)); }

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

class Tokens {
 public:
  Tokens(std::string first, const NextPiece& next) : piece_(std::move(first)), next_(next) {}

  /// The first character of the next token, or 0 at the end.
  char peek() {
    while (has_more() && is_space(piece_[at_])) {
      ++at_;
    }
    return has_more() ? piece_[at_] : '\0';
  }

  bool at_end() { return peek() == '\0' && !has_more(); }

  bool accept(char wanted) {
    const bool is_next = peek() == wanted;
    at_ += is_next ? 1 : 0;
    return is_next;
  }

  void expect(char wanted) {
    if (!accept(wanted)) {
      fail(has_more() ? std::format("{:?} is missing", wanted) : "it ends too early");
    }
  }

  /// Into `text`, unless that is null.
  void string(std::string* text) {
    expect('"');
    bool has_escapes = false;
    for (bool is_escaped = false;; ++at_) {
      if (!has_more()) {
        fail("it ends too early");
      }
      const char c = piece_[at_];
      if (c == '"' && !is_escaped) {
        break;
      }
      is_escaped = c == '\\' && !is_escaped;
      has_escapes |= is_escaped;
      if (text != nullptr) {
        append(*text, c);
      }
    }
    ++at_;
    if (has_escapes && text != nullptr) {
      std::string list = std::format("[\"{}\"]", *text);
      read_json(list,
                [&](Value& root) { root.each_item([&](Value& one) { *text = one.text(); }); });
    }
  }

  /// A number, true, false or null.
  std::string word() {
    std::string text;
    peek();
    for (; has_more() && !is_space(piece_[at_]) &&
           !std::string_view(",:[]{}\"").contains(piece_[at_]);
         ++at_) {
      append(text, piece_[at_]);
    }
    if (text.empty()) {
      fail(has_more() ? "a value is missing" : "it ends too early");
    }
    return text;
  }

  void skip_value() {
    std::size_t depth = 0;
    do {
      const char next = peek();
      if (next == '"') {
        string(nullptr);
      } else if (next == '{' || next == '[') {
        ++depth;
        ++at_;
      } else if (depth > 0 && has_more()) {
        depth -= next == '}' || next == ']' ? 1 : 0;
        ++at_;
      } else {
        word();
      }
    } while (depth > 0);
  }

 private:
  static void append(std::string& text, char c) {
    if (text.size() >= kMaxStreamedValueBytes) {
      fail(std::format("a value is over {} MiB", kMaxStreamedValueBytes / kMebibyte));
    }
    text += c;
  }

  bool has_more() {
    if (at_ == piece_.size() && !piece_.empty()) [[unlikely]] {
      piece_ = next_();
      at_ = 0;
    }
    return at_ < piece_.size();
  }

  std::string piece_;
  std::size_t at_ = 0;
  const NextPiece& next_;
};

class StreamedValue final : public Value {
 public:
  /// Lets `visit` read the next value, and passes over it if it does not.
  template <typename Visit>
  static void read(Tokens& tokens, const Visit& visit) {
    StreamedValue value(tokens);
    visit(value);
    if (!value.was_read_) {
      tokens.skip_value();
    }
  }

  void each_member(const std::function<void(std::string_view, Value&)>& visit) override {
    std::string key;
    each_between('{', '}', [&] {
      key.clear();
      tokens_->string(&key);
      tokens_->expect(':');
      read(*tokens_, [&](Value& value) { visit(key, value); });
    });
  }

  void each_item(const std::function<void(Value&)>& visit) override {
    each_between('[', ']', [&] { read(*tokens_, visit); });
  }

  std::string_view text() override {
    if (begin()) {
      tokens_->string(&text_);
    }
    return text_;
  }

  bool flag() override { return begin() && require(text::to_boolean(tokens_->word())); }

  std::int64_t integer() override {
    return begin() ? require(text::to_integer(tokens_->word())) : 0;
  }

 private:
  explicit StreamedValue(Tokens& tokens) : tokens_(&tokens) {}

  template <typename Type>
  static Type require(std::optional<Type> value) {
    if (!value) {
      fail("a value is not of the type that is expected");
    }
    return *value;
  }

  /// False for null.
  bool begin() {
    was_read_ = true;
    if (tokens_->peek() != 'n') {
      return true;
    }
    if (tokens_->word() != "null") {
      fail("a word is unknown");
    }
    return false;
  }

  template <typename ReadOne>
  void each_between(char opening, char closing, const ReadOne& read_one) {
    if (!begin()) {
      return;
    }
    tokens_->expect(opening);
    if (!tokens_->accept(closing)) {
      do {
        read_one();
      } while (tokens_->accept(','));
      tokens_->expect(closing);
    }
  }

  Tokens* tokens_;
  std::string text_;
  bool was_read_ = false;
};

}  // namespace

void read_json(std::string first, const NextPiece& next, const std::function<void(Value&)>& visit) {
  Tokens tokens(std::move(first), next);
  StreamedValue::read(tokens, visit);
  if (!tokens.at_end()) {
    throw Malformed("text follows the JSON value");
  }
}

}  // namespace metasync::lake
