#pragma once

#include <string>
#include <vector>

namespace metasync::cli {

/// Runs the command line, given without the program's name, and returns the exit code.
[[nodiscard]] int run(std::vector<std::string> words);

}  // namespace metasync::cli
