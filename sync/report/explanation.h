#pragma once

#include <string>

namespace metasync::report {

/// An error in two parts, for a reader who knows which table it is about.
struct Explanation {
  std::string cause;
  std::string remedy;  // Empty if the message gives none.
};

/// Our messages give the cause in their first sentence, and then the remedy. Paths inside the table
/// are made relative, so that they don't hide the cause. Secrets are masked.
[[nodiscard]] Explanation explain(const std::string& error, const std::string& base_path);

}  // namespace metasync::report
