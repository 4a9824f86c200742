#include "report/explanation.h"

#include <cctype>
#include <format>

#include <boost/algorithm/string/replace.hpp>

#include "metasync/location.h"
#include "metasync/safe_text.h"

namespace metasync::report {
namespace {

/// Just past the first full stop that is outside quotes and before a capital letter.
std::size_t end_of_sentence(const std::string& text) {
  bool is_quoted = false;
  for (std::size_t at = 0; at + 2 < text.size(); ++at) {
    if (is_quoted && text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && text[at] == '.' && text[at + 1] == ' ' &&
               std::isupper(static_cast<unsigned char>(text[at + 2])) != 0) {
      return at + 1;
    }
  }
  return text.size();
}

}  // namespace

Explanation explain(const std::string& error, const std::string& base_path) {
  std::string text = error;
  const std::string folder = std::format("{:?}", Location(base_path).text());
  if (text.starts_with(folder)) {
    text.replace(0, folder.size(), "The table's folder");
  }
  boost::replace_all(text, folder.substr(0, folder.size() - 1) + "/", "\"");
  text = safe_message(text);
  const std::size_t end = end_of_sentence(text);
  return {.cause = text.substr(0, end), .remedy = text.substr(std::min(end + 1, text.size()))};
}

}  // namespace metasync::report
